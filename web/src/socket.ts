import { NatterError, toError } from "./error.js";
import { ANSWER_TIMEOUT_MS } from "./http.js";
import type { Life } from "./life.js";
import { type LinkOptions, Fatal, type Link } from "./link.js";
import type { Ack, Write } from "./protocol.js";
import { within } from "./wait.js";
import { MAX_CURSOR_BYTES, OPTIONAL_FRAMES, type ServerFrame, type Signal } from "./wire.js";

/** The part of a WebSocket that the client uses. */
interface Socket {
  readonly readyState: number;
  send(data: string): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
}

export type SocketClass = new (url: string) => Socket;

const OPEN = 1;
/** A browser can't see the server's pings, so after this much silence the client sends a heartbeat, which the server echoes. */
const HEARTBEAT_MS = 30_000;
/** After a write, the heartbeat comes this soon, so that a server which has hung is found while the user is looking. */
const WRITE_SILENCE_MS = 3000;
const PROBE_TIMEOUT_MS = 10_000;
/** With these, the server says that the client broke the protocol. A new connection would do so again. */
const CLIENT_FAULT_CLOSE_CODES = [1002, 1003, 1007, 1008, 1009];

/** A WebSocket. @internal */
export class SocketLink implements Link {
  readonly transport = "websocket";
  /** Whether the server has said anything, which shows that WebSockets get through. */
  receivedFrame = false;

  readonly #socket: Socket;
  readonly #options: LinkOptions;
  /** The write on the wire for each conversation. */
  readonly #waiting = new Map<string, { key: string; resolve(ack: Ack): void; reject(error: NatterError): void }>();
  #refusal: NatterError | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #probing = false;
  #wroteUnheard = false;

  constructor(Socket: SocketClass, base: string, options: LinkOptions) {
    const { life, token } = options;
    const socket = new Socket(socketURL(base));
    this.#options = options;
    this.#socket = socket;
    socket.addEventListener("open", () => this.#send({ t: "hello", token, start: options.start(), frames: OPTIONAL_FRAMES, ...options.position(MAX_CURSOR_BYTES) }));
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("error", () => undefined); // A close follows. The ws package throws if nobody listens.
    socket.addEventListener("close", ({ code }) => life.end(this.#closeError(code)));
    life.onEnd(() => {
      clearTimeout(this.#timer);
      socket.close();
      for (const waiter of this.#waiting.values()) waiter.reject(toError("the connection ended"));
    });
  }

  write(write: Write): Promise<Ack> {
    const answer = new Promise<Ack>((resolve, reject) => {
      this.#options.life.throwIfEnded();
      this.#waiting.set(write.conv_id, { key: write.client_msg_id, resolve, reject });
      this.#send(write);
      if (!this.#wroteUnheard && !this.#probing) this.#setTimer(WRITE_SILENCE_MS, () => this.probe());
      this.#wroteUnheard = true;
    });
    return within(ANSWER_TIMEOUT_MS, "the answer", answer).finally(() => this.#waiting.delete(write.conv_id));
  }

  signal(signal: Signal): void {
    this.#send(signal);
  }

  reauth(token: string): void {
    this.#send({ t: "reauth", token });
  }

  probe(): void {
    if (this.#probing) return;
    this.#probing = true;
    this.#send({ t: "hb" });
    this.#setTimer(PROBE_TIMEOUT_MS, () => this.#options.life.end(toError("the server has gone silent")));
  }

  #setTimer(ms: number, then: () => void): void {
    clearTimeout(this.#timer);
    if (!this.#options.life.ended) this.#timer = setTimeout(then, ms);
  }

  #send(frame: object): void {
    if (this.#socket.readyState === OPEN) this.#socket.send(JSON.stringify(frame));
  }

  #receive(data: unknown): void {
    if (this.#options.life.ended) return;
    this.#probing = this.#wroteUnheard = false;
    this.#setTimer(HEARTBEAT_MS, () => this.probe());
    try {
      const frame = JSON.parse(String(data)) as ServerFrame;
      this.receivedFrame = true;
      this.#refusal = undefined;
      if (frame.t === "ack" || frame.t === "error") this.#answer(frame);
      else this.#options.receive(frame);
    } catch (thrown) {
      this.#options.life.end(toError(thrown));
    }
  }

  #answer(frame: Extract<ServerFrame, { t: "ack" | "error" }>): void {
    const found = this.#waiting.get(frame.conv_id ?? "");
    const waiter = found?.key === frame.client_msg_id ? found : undefined;
    if (frame.t === "ack") {
      waiter?.resolve(frame);
      return;
    }
    const error = new NatterError(frame.code, frame.message, frame.retry_after_ms);
    if (!waiter) this.#refusal = error; // It may explain a close that follows.
    else waiter.reject(error.code === "unauthorized" ? toError(error.message) : error);
  }

  #closeError(code: number): NatterError {
    const why = this.#refusal?.message ?? `the socket closed with ${code}`;
    if (code === 4001) return new NatterError("unauthorized", why);
    if (code === 4003) return new Fatal("unauthorized", this.#refusal?.message ?? "the token was revoked");
    if (CLIENT_FAULT_CLOSE_CODES.includes(code)) return new Fatal("bad_request", why);
    return new NatterError("unavailable", why, this.#refusal?.retry_after_ms);
  }
}

function socketURL(base: string): string {
  return `${base.replace(/^http/, "ws")}/v1/connect`;
}

/** Finds out whether a WebSocket gets through, without signing in on it. @internal */
export async function socketOpens(Socket: SocketClass, base: string, life: Life): Promise<boolean> {
  if (life.ended) return false;
  let socket: Socket | undefined;
  let stopListening: (() => void) | undefined;
  const opened = new Promise<boolean>((resolve) => {
    stopListening = life.onEnd(() => resolve(false));
    socket = new Socket(socketURL(base));
    socket.addEventListener("open", () => resolve(true));
    socket.addEventListener("error", () => resolve(false));
  });
  const opens = await within(PROBE_TIMEOUT_MS, "the upgrade", opened).catch(() => false);
  stopListening?.();
  socket?.close();
  return opens;
}
