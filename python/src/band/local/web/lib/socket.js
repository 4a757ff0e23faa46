// A Phoenix socket client that reconnects indefinitely.

import { api } from "./api.js";

const SOCKET_URL = `ws://${location.host}/api/v1/socket/websocket?vsn=2.0.0&include=html`;
const HEARTBEAT_MILLISECONDS = 10_000;
const RETRY_MILLISECONDS = 1_000;

export class Socket {
  #channelByTopic = new Map();
  #connection;
  #heartbeatTimer;
  #lastRef = 0;
  #onStatus;

  /** Calls `onStatus(isConnected)` when the connection opens or closes. */
  constructor(onStatus) {
    this.#onStatus = onStatus;
    this.#connect();
  }

  /**
   * Subscribes to `topic`, and returns an unsubscribe function. `handlers` maps events to
   * callbacks. Missed events are not replayed, so `handlers.onJoined` runs after every join to
   * resync. If `handlers.isOptional` is true, a rejected join is not an error.
   */
  join(topic, handlers) {
    const channel = { topic, handlers };
    this.#channelByTopic.set(topic, channel);
    this.#sendJoin(channel);
    return () => {
      this.#channelByTopic.delete(topic);
      this.#sendFrame(channel.joinRef, topic, "phx_leave");
    };
  }

  #connect() {
    const connection = new WebSocket(SOCKET_URL, ["phoenix", `bearer.${api.key}`]);
    let isAlive = true;
    this.#connection = connection;
    this.#heartbeatTimer = setInterval(() => {
      if (!isAlive) return this.#reconnect();
      isAlive = false;
      this.#sendFrame(null, "phoenix", "heartbeat");
    }, HEARTBEAT_MILLISECONDS);
    connection.onopen = () => {
      this.#onStatus(true);
      for (const channel of this.#channelByTopic.values()) this.#sendJoin(channel);
    };
    connection.onmessage = ({ data }) => {
      isAlive = true;
      this.#handleFrame(JSON.parse(data));
    };
    connection.onclose = () => this.#reconnect();
  }

  #reconnect() {
    if (!this.#connection) return;
    clearInterval(this.#heartbeatTimer);
    Object.assign(this.#connection, { onopen: null, onmessage: null, onclose: null }).close();
    this.#connection = null;
    this.#onStatus(false);
    this.#connectWhenReachable();
  }

  /** Polls over REST first: browsers hide WebSocket error details and throttle reconnects. */
  #connectWhenReachable() {
    const tryConnect = () =>
      api.get("/profile").then(
        () => this.#connect(),
        () => this.#connectWhenReachable(),
      );
    setTimeout(tryConnect, RETRY_MILLISECONDS);
  }

  async #handleFrame([joinRef, messageRef, topic, event, payload]) {
    const channel = this.#channelByTopic.get(topic);
    if (!channel || (joinRef !== null && joinRef !== channel.joinRef)) return;
    const isJoinReply = event === "phx_reply" && messageRef === channel.joinRef;
    try {
      if (isJoinReply && payload.status === "ok") await channel.handlers.onJoined(payload.response);
      else if (isJoinReply && !channel.handlers.isOptional)
        throw new Error(payload.response.reason);
      else if (event === "phx_error" || event === "phx_close") this.#sendJoin(channel);
      else await channel.handlers[event]?.(payload);
    } catch (error) {
      // The page state may now be stale. Reconnecting rejoins every channel and reloads it.
      console.warn(error);
      if (this.#channelByTopic.get(topic) === channel) this.#reconnect();
    }
  }

  #sendJoin(channel) {
    channel.joinRef = String(++this.#lastRef);
    this.#sendFrame(channel.joinRef, channel.topic, "phx_join", channel.joinRef);
  }

  #sendFrame(joinRef, topic, event, messageRef = String(++this.#lastRef)) {
    if (this.#connection?.readyState !== WebSocket.OPEN) return;
    this.#connection.send(JSON.stringify([joinRef, messageRef, topic, event, {}]));
  }
}
