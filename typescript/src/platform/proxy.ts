/** HTTP agents for the proxy that the environment variables name. */

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import tls from "node:tls";
import { urlToHttpOptions } from "node:url";
import { isLoopback } from "../config/urls.js";
import { ValidationError } from "../errors.js";

const TUNNEL_TIMEOUT_MS = 30_000;

/** Creates an agent that reaches `url` through its proxy. Returns undefined if it has none. */
export function createProxyAgent(
  url: string,
  options: http.AgentOptions = {},
): http.Agent | undefined {
  // Skip the proxy for a loopback `url`: it has no route and must not receive a local API key.
  if (isLoopback(url)) return undefined;
  const targetUrl = new URL(url.replace(/^ws/, "http"));
  const proxyUrl = matchesNoProxy(targetUrl) ? undefined : getProxyUrl(targetUrl);
  if (!proxyUrl) return undefined;
  if (url.startsWith("http:")) return createForwardingAgent(proxyUrl, options);
  return new TunnelAgent(createForwardingAgent(proxyUrl), {
    ...options,
    protocol: targetUrl.protocol,
  });
}

function createForwardingAgent(proxyUrl: URL, options?: http.AgentOptions): http.Agent {
  const agent = new http.Agent({ ...options, proxyEnv: { HTTP_PROXY: proxyUrl.href } });
  if (proxyUrl.protocol === "https:") {
    // `proxyEnv` itself sends no server name (SNI), which a proxy on a shared address requires.
    const host = urlToHttpOptions(proxyUrl).hostname as string;
    const servername = isIP(host) ? undefined : host;
    agent.createConnection = () =>
      tls.connect({ host, port: Number(proxyUrl.port || 443), servername });
  }
  return agent;
}

/** Returns the name and value of the first variable that is set, trying lower case first. */
function findVariable(...variableNames: string[]): { name?: string; value: string } {
  const name = variableNames
    .flatMap((name) => [name, name.toUpperCase()])
    .find((variableName) => process.env[variableName]);
  return { name, value: (name && process.env[name]) ?? "" };
}

/** `proxyEnv` ignores `all_proxy`, npm's variables, and URLs with a missing or non-HTTP scheme. */
function getProxyUrl({ protocol }: URL): URL | undefined {
  const schemeVariable = `${protocol.slice(0, -1)}_proxy`;
  const variableNames = [
    `npm_config_${schemeVariable}`,
    schemeVariable,
    "npm_config_proxy",
    "all_proxy",
  ];
  const { name, value } = findVariable(...variableNames);
  if (!name) return undefined;
  const proxyAddress = value.includes("://") ? value : `${protocol}//${value}`;
  try {
    // A `socks5://` value works if its port also serves HTTP, as desktop proxy ports do.
    const proxyUrl = new URL(proxyAddress.trim().replace(/^(?!https:).*?:\/\//i, "http://"));
    decodeURIComponent(`${proxyUrl.username}:${proxyUrl.password}`);
    return proxyUrl;
  } catch {
    // Omit `cause`: it would contain the proxy URL, including the password.
    throw new ValidationError(
      `${name} is not a valid proxy URL. Use http://host:port, with any credentials percent-encoded.`,
    );
  }
}

/** Whether `no_proxy` matches. `proxyEnv` ignores space separators, `*suffix` and `suffix:port`. */
function matchesNoProxy({ protocol, hostname, port }: URL): boolean {
  const targetPort = port || (protocol === "https:" ? "443" : "80");
  const noProxyList = findVariable("npm_config_no_proxy", "no_proxy").value.toLowerCase();
  return noProxyList.split(/[,\s]/).some((entry) => {
    const [, host = entry, entryPort = targetPort] = /^(.+):(\d+)$/.exec(entry) ?? [];
    if (entryPort !== targetPort) return false;
    return /^[.*]/.test(host) ? hostname.endsWith(host.replace(/^\*/, "")) : hostname === host;
  });
}

/**
 * Opens each connection with CONNECT. With `proxyEnv` alone, proxies drop the `Upgrade` header of
 * a `ws://` GET, and a tunnel that is rejected or stalls in its TLS handshake is never closed.
 */
class TunnelAgent extends https.Agent {
  constructor(
    private readonly forwardingAgent: http.Agent,
    options: https.AgentOptions,
  ) {
    super(options);
  }

  override createConnection(
    options: https.RequestOptions,
    callback: (error: Error | null, socket?: Duplex) => void,
  ): undefined {
    this.#openTunnel(options).then((socket) => callback(null, socket), callback);
  }

  override destroy(): void {
    this.forwardingAgent.destroy();
    super.destroy();
  }

  async #openTunnel(options: https.RequestOptions): Promise<Duplex> {
    const { host, port, protocol } = options;
    const path = `${host?.includes(":") ? `[${host}]` : host}:${port}`;
    const connectOptions = { method: "CONNECT", host, port, path, headers: { host: path } };
    const request = http.request({ ...connectOptions, agent: this.forwardingAgent }).end();
    const timeoutTimer = setTimeout(
      () => request.destroy(new Error("timed out")),
      TUNNEL_TIMEOUT_MS,
    );
    const [{ statusCode }, socket] = await once(request, "connect").finally(() =>
      clearTimeout(timeoutTimer),
    );
    if (statusCode !== 200) {
      socket.destroy();
      throw new Error(`the proxy rejected the tunnel with HTTP ${statusCode}`);
    }
    const tlsOptions = { ...options, socket };
    return protocol === "https:" ? (super.createConnection(tlsOptions) as Duplex) : socket;
  }
}
