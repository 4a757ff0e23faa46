import type { TLSSocket } from "node:tls";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { TransportError, UnknownOutcomeError } from "../src/core/index.js";
import { BandLink } from "../src/index.js";
import { RestClient } from "../src/rest.js";
import { lab, useLab } from "./lab.js";
import {
  createCertificate,
  HOST,
  isolateNetwork,
  startPlatformAlias,
  startProxy,
} from "./proxy-server.js";

const PEM = createCertificate();
const TUNNEL_OPENED = "HTTP/1.1 200 OK\r\n\r\n";
const WAIT_OPTIONS = { timeout: 30_000, interval: 10 };

useLab();
beforeEach(isolateNetwork);

async function createLink(origin: string) {
  const wsUrl = `${origin.replace("http", "ws")}/api/v1/socket/websocket`;
  const link = new BandLink({ ...(await lab.register("Bot")), restUrl: origin, wsUrl });
  onTestFinished(() => link.disconnect());
  return link;
}

/** Connects the WebSocket, and then sends one REST request. */
async function connectAndFetch(origin: string) {
  const link = await createLink(origin);
  await link.connect();
  expect((await link.fetchProfile()).name).toBe("Bot");
}

function useFakeTimeouts() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(["http", "https"])("a platform on %s", (scheme) => {
  const variableName = `${scheme}_proxy`;
  const startOrigin = async () =>
    `${scheme}://${HOST}:${await startPlatformAlias(scheme === "https" ? PEM : undefined)}`;
  const variablesByPrecedence = [
    `npm_config_${variableName}`,
    variableName,
    "npm_config_proxy",
    "all_proxy",
  ].flatMap((name) => [name, name.toUpperCase()]);

  test.each(variablesByPrecedence)(
    "%s applies, and overrides the variables after it",
    async (name) => {
      const [origin, proxy, unusedProxy] = [
        await startOrigin(),
        await startProxy(),
        await startProxy(),
      ];
      for (const otherName of variablesByPrecedence) {
        const isLater =
          variablesByPrecedence.indexOf(otherName) > variablesByPrecedence.indexOf(name);
        vi.stubEnv(otherName, isLater ? unusedProxy.url : "");
      }
      vi.stubEnv(name, proxy.url);
      await connectAndFetch(origin);

      const tunnelRequest = { method: "CONNECT", target: new URL(origin).host };
      const forwardedRequest = { method: "GET", target: `${origin}/api/v1/agent/me` };
      expect(proxy.requests).toEqual([
        tunnelRequest,
        scheme === "https" ? tunnelRequest : forwardedRequest,
      ]);
    },
  );

  test("the variables of other schemes do not apply", async () => {
    const proxy = await startProxy();
    for (const otherScheme of ["http", "https", "ws", "wss"]) {
      if (otherScheme !== scheme) vi.stubEnv(`${otherScheme}_proxy`, proxy.url);
    }
    await connectAndFetch(await startOrigin());
    expect(proxy.requests).toEqual([]);
  });

  test.each([
    ["", scheme === "https"],
    ["https://", true],
    ["HTTPS://", true],
    ["HTTP://", false],
    ["socks5://", false],
  ])("the prefix '%s' names a proxy with TLS: %s", async (prefix, hasTls) => {
    const proxy = await startProxy({ pem: hasTls ? PEM : undefined });
    vi.stubEnv(variableName, prefix + proxy.address);
    await connectAndFetch(await startOrigin());
    expect(proxy.requests).toHaveLength(2);
  });

  test("a proxy with TLS receives its server name", async () => {
    const proxy = await startProxy({ pem: PEM });
    vi.stubEnv(variableName, `https://${HOST}:${new URL(proxy.url).port}`);
    await connectAndFetch(await startOrigin());
    expect(proxy.sockets.map((socket) => (socket as TLSSocket).servername)).toEqual([HOST, HOST]);
  });

  test("consecutive REST calls reuse one connection", async () => {
    const proxy = await startProxy();
    vi.stubEnv(variableName, proxy.url);
    const link = await createLink(await startOrigin());
    await link.fetchProfile();
    await link.fetchProfile();
    expect(proxy.sockets).toHaveLength(1);
  });

  test("the proxy receives its credentials, decoded", async () => {
    const proxy = await startProxy();
    vi.stubEnv(variableName, `http://ana:p%40ss@${proxy.address}`);
    await connectAndFetch(await startOrigin());
    expect(proxy.requests.map(({ credentials }) => credentials)).toEqual(["ana:p@ss", "ana:p@ss"]);
  });

  test.each([
    ["no_proxy", "*", true],
    ["NO_PROXY", HOST.toUpperCase(), true],
    ["npm_config_no_proxy", `other.invalid,${HOST}`, true],
    ["NPM_CONFIG_NO_PROXY", `other.invalid ${HOST}:PORT`, true],
    ["no_proxy", ".platform.invalid", true],
    ["no_proxy", ".platform.invalid:PORT", true],
    ["no_proxy", "*.platform.invalid", true],
    ["no_proxy", "*form.invalid", true],
    ["no_proxy", "platform.invalid", false],
    ["no_proxy", `.${HOST}`, false],
    ["no_proxy", `${HOST}:1, ,`, false],
  ])("%s=%s bypasses the proxy: %s", async (name, value, isBypassed) => {
    const [origin, proxy] = [await startOrigin(), await startProxy()];
    vi.stubEnv(variableName, proxy.url);
    vi.stubEnv(name, value.replace("PORT", new URL(origin).port));
    await connectAndFetch(origin);
    expect(proxy.requests).toHaveLength(isBypassed ? 0 : 2);
  });

  test("the socket retries a rejected tunnel, without an authentication error", async () => {
    const proxy = await startProxy({ response: "HTTP/1.1 403 Forbidden\r\n\r\n" });
    vi.stubEnv(variableName, proxy.url);
    const link = await createLink(await startOrigin());
    link.connect().catch(() => {});

    await vi.waitUntil(() => proxy.requests.length > 1 && proxy.sockets[0]?.closed, WAIT_OPTIONS);
    expect(link.socket.outage.lastError).toMatch(/tunnel.* 403/);
  });

  describe.each([
    ["never responds", ""],
    ["opens a tunnel that stays idle", TUNNEL_OPENED],
  ])("behind a proxy that %s", (_description, response) => {
    test("the socket handshake times out, and its connection closes", async () => {
      const proxy = await startProxy({ response });
      vi.stubEnv(variableName, proxy.url);
      const link = await createLink(await startOrigin());
      useFakeTimeouts();
      link.connect().catch(() => {});

      await vi.waitUntil(() => proxy.requests.length, WAIT_OPTIONS);
      await vi.advanceTimersByTimeAsync(10_000);
      expect(link.socket.outage.lastError).toMatch(/handshake timed out/);
      await vi.waitUntil(() => proxy.sockets[0]?.closed, WAIT_OPTIONS);
    });

    test("a REST call times out, and close() leaves no connection open", async () => {
      const proxy = await startProxy({ response });
      vi.stubEnv(variableName, proxy.url);
      const restClient = new RestClient({
        apiKey: "k",
        baseUrl: await startOrigin(),
        retryTimeoutMs: 0,
      });
      useFakeTimeouts();
      const errorPromise = restClient.post("/agent/chats", {}).catch((error: unknown) => error);

      await vi.waitUntil(() => proxy.requests.length, WAIT_OPTIONS);
      await vi.advanceTimersByTimeAsync(15_000);
      expect(await errorPromise).toBeInstanceOf(TransportError);
      // Without a tunnel, the proxy has received the request and may have forwarded it.
      expect((await errorPromise) instanceof UnknownOutcomeError).toBe(scheme === "http");
      restClient.close();
      await vi.waitUntil(() => proxy.sockets[0]?.closed, WAIT_OPTIONS);
    });
  });
});

test.each(["127.0.0.1", "localhost"])("%s is never proxied", async (host) => {
  const proxy = await startProxy();
  vi.stubEnv("all_proxy", proxy.url);
  await connectAndFetch(`http://${host}:${await startPlatformAlias()}`);
  expect(proxy.requests).toEqual([]);
});

test("the platform's certificate is verified inside a tunnel", async () => {
  vi.stubEnv("https_proxy", (await startProxy()).url);
  const baseUrl = `https://other.invalid:${await startPlatformAlias(PEM)}`;
  const restClient = new RestClient({ apiKey: "k", baseUrl, retryTimeoutMs: 0 });
  await expect(restClient.post("/agent/chats", {})).rejects.toThrow(/does not match certificate/);
});

test.each([403, 407, 502])("a tunnel rejected with %i is a request never sent", async (status) => {
  const proxy = await startProxy({
    response: `HTTP/1.1 ${status} No\r\ncontent-length: 0\r\n\r\n`,
  });
  vi.stubEnv("https_proxy", `http://ana:opensesame@${proxy.address}`);
  const restClient = new RestClient({ apiKey: "k", baseUrl: `https://${HOST}`, retryTimeoutMs: 0 });
  const error = await restClient.post<Error>("/agent/chats", {}).catch((error: Error) => error);

  expect(error).toBeInstanceOf(TransportError);
  expect(error).not.toBeInstanceOf(UnknownOutcomeError);
  expect(error.message).toContain(`HTTP ${status}`);
  expect(error.message).not.toContain("opensesame");
});

test.each(["end", "resetAndDestroy"] as const)(
  "a tunnel that fails with %s during the TLS handshake is a request never sent",
  async (method) => {
    const proxy = await startProxy({ response: TUNNEL_OPENED });
    vi.stubEnv("https_proxy", proxy.url);
    const restClient = new RestClient({
      apiKey: "k",
      baseUrl: `https://${HOST}`,
      retryTimeoutMs: 0,
    });
    const errorPromise = restClient.post("/agent/chats", {}).catch((error: unknown) => error);

    // A CONNECT request alone is shorter than 200 bytes.
    await vi.waitUntil(() => (proxy.sockets[0]?.bytesRead ?? 0) > 200, WAIT_OPTIONS);
    proxy.sockets[0]?.[method]();
    expect(await errorPromise).toBeInstanceOf(TransportError);
    expect(await errorPromise).not.toBeInstanceOf(UnknownOutcomeError);
  },
);

test("a CONNECT with no response is closed after its own timeout", async () => {
  const proxy = await startProxy({ response: "" });
  vi.stubEnv("https_proxy", proxy.url);
  const restClient = new RestClient({ apiKey: "k", baseUrl: `https://${HOST}`, retryTimeoutMs: 0 });
  useFakeTimeouts();
  restClient.get("/agent/me").catch(() => {});

  await vi.waitUntil(() => proxy.requests.length, WAIT_OPTIONS);
  await vi.advanceTimersByTimeAsync(30_000);
  await vi.waitUntil(() => proxy.sockets[0]?.closed, WAIT_OPTIONS);
});

test.each(["http://ana:opensesame@proxy:port", "http://ana:opensesame%@127.0.0.1:1"])(
  "the invalid proxy URL %s is reported by its variable's name only",
  async (value) => {
    vi.stubEnv("ALL_PROXY", value);
    const restClient = new RestClient({ apiKey: "k", baseUrl: `https://${HOST}` });
    await expect(restClient.get("/agent/me")).rejects.toThrow(
      /^ALL_PROXY is not a valid proxy URL[^@]*$/,
    );
  },
);
