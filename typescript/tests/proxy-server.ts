/** Serves a forward proxy on loopback, and the local platform under the hostname `HOST`. */

import { execFileSync } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import net, { type AddressInfo, type Socket } from "node:net";
import tls from "node:tls";
import { onTestFinished, vi } from "vitest";
import { lab } from "./lab.js";

export const HOST = "api.platform.invalid";

/** Returns a PEM key and self-signed certificate, and sets the certificate as the default CA. */
export function createCertificate(): string {
  const command = [
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test",
    `-addext subjectAltName=DNS:${HOST},IP:127.0.0.1`,
  ];
  const pem = execFileSync("openssl", command.join(" ").split(" "), { stdio: "pipe" }).toString();
  tls.setDefaultCACertificates([pem.slice(pem.indexOf("-----BEGIN CERTIFICATE"))]);
  return pem;
}

/** Unsets the machine's proxy variables, and resolves every name to loopback. */
export function isolateNetwork(): void {
  for (const name of Object.keys(process.env))
    if (/proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((_host, ...lookupArgs) =>
    lookup("127.0.0.1", ...lookupArgs),
  );
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });
}

async function startServer(onConnection: (socket: Socket) => void, pem?: string): Promise<number> {
  const server = pem
    ? tls.createServer({ key: pem, cert: pem }, onConnection)
    : net.createServer(onConnection);
  server.on("connection", (socket: Socket) => {
    socket.on("error", () => {});
    onTestFinished(() => void socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

function relayConnection(client: Socket, port: number, rewriteText = (text: string) => text): void {
  const upstreamSocket = net.connect(port, "127.0.0.1");
  client.on("data", (chunk) =>
    upstreamSocket.write(rewriteText(chunk.toString("latin1")), "latin1"),
  );
  client.on("error", () => {}).on("close", () => upstreamSocket.destroy());
  upstreamSocket.on("error", () => client.destroy()).pipe(client);
}

/** Returns a port that serves the local platform as `HOST`, with TLS if `pem` is passed. */
export function startPlatformAlias(pem?: string): Promise<number> {
  const { host, port } = new URL(lab.user.baseUrl);
  const rewriteText = (text: string) => text.replace(/^host: .*$/im, `host: ${host}`);
  return startServer((client) => relayConnection(client, Number(port), rewriteText), pem);
}

interface ProxyOptions {
  /** Serves TLS with this key and certificate. */
  pem?: string;
  /** A fixed response to send instead of relaying. The connection then stays open and idle. */
  response?: string;
}

/** Starts a proxy that, like most proxies, does not forward the `Upgrade` header. */
export async function startProxy({ pem, response }: ProxyOptions = {}) {
  const requests: { method: string; target: string; credentials?: string }[] = [];
  const sockets: Socket[] = [];
  const port = await startServer((client) => {
    client.once("data", (chunk) => {
      const requestHead = chunk.toString();
      const [method = "", target = ""] = requestHead.split(" ");
      const token = /^proxy-authorization: Basic (.*)$/im.exec(requestHead)?.[1];
      requests.push({ method, target, credentials: token && atob(token) });
      sockets.push(client);
      if (response !== undefined) return void client.write(response);
      const targetPort = Number(/:(\d+)/.exec(target)?.[1]);
      if (method === "CONNECT") {
        relayConnection(client, targetPort);
        client.write("HTTP/1.1 200 OK\r\n\r\n");
      } else {
        relayConnection(client, targetPort, (text) =>
          text.replace(/http:\/\/[^/]+|^upgrade: .*\r\n/gim, ""),
        );
        client.emit("data", chunk);
      }
    });
  }, pem);
  return { address: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}`, requests, sockets };
}
