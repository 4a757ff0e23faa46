/** Makes a Node warning an uncaught exception if its stack includes the SDK's code. */

process.on("warning", (warning) => {
  if (/typescript[\\/](src|dist)[\\/]/.test(warning.stack ?? "")) throw warning;
});
