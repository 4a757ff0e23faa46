/** Tests that the clients send an API key only to the platform that issued it. */

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, Socket } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { BandLink } from "../src/index.js";
import { NoopLogger } from "../src/logger.js";
import { HumanClient } from "../src/platform/human.js";
import { RestClient } from "../src/platform/rest.js";
import { PhoenixSocket } from "../src/platform/socket.js";

const apiKey = "band_local_a_example";

function createSocket(httpUrl: string): PhoenixSocket {
  const url = httpUrl.replace("http", "ws");
  return new PhoenixSocket({
    url,
    apiKey,
    firstQuery: "",
    logger: new NoopLogger(),
    listener() {},
  });
}

async function startServer(requestListener: RequestListener): Promise<string> {
  const server = createServer(requestListener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.each([
  undefined,
  "https://app.band.ai",
  "https://APP.Band.AI",
  "https://app.band.ai.",
  "https://app.band.ai:8443",
  "https://app\u3002band.ai",
])("a local key is rejected for the hosted URL %s", (baseUrl) => {
  const connectSpy = vi.spyOn(Socket.prototype, "connect").mockImplementation(() => {
    throw new Error("Unexpected call to Socket.connect");
  });
  vi.stubEnv("BAND_REST_URL", "").stubEnv("BAND_WS_URL", "");
  onTestFinished(() => {
    connectSpy.mockRestore();
    vi.unstubAllEnvs();
  });

  const expectedError = /from a local platform/;
  expect(() => new RestClient({ apiKey, baseUrl })).toThrow(expectedError);
  expect(() => new HumanClient({ apiKey: ` ${apiKey}`, baseUrl })).toThrow(expectedError);
  expect(() => new BandLink({ agentId: "id", apiKey, restUrl: baseUrl })).toThrow(expectedError);
  if (baseUrl) expect(() => createSocket(baseUrl)).toThrow(expectedError);
});

test("a redirect is not followed", async () => {
  const receivedKeys: unknown[] = [];
  const redirectUrl = await startServer((request, response) => {
    receivedKeys.push(request.headers["x-api-key"]);
    response.writeHead(401).end();
  });
  const baseUrl = await startServer((_, response) =>
    response.writeHead(307, { location: redirectUrl }).end(),
  );

  const client = new RestClient({ apiKey, baseUrl, retryTimeoutMs: 0 });
  await expect(client.get("/agent/me")).rejects.toThrow(/307/);
  await expect(createSocket(baseUrl).run(new AbortController().signal)).rejects.toThrow(/307/);
  expect(receivedKeys).toEqual([]);
});
