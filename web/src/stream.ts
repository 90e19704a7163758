import { NatterError, toError } from "./error.js";
import { type Http, isAck, REDIRECTED, refusalOf } from "./http.js";
import { type LinkOptions, type Link, MOVING } from "./link.js";
import type { Ack, Frame, Write } from "./protocol.js";
import { conversationPath, MAX_CURSOR_BYTES, OPTIONAL_FRAMES, type ServerFrame, type Signal, withQuery } from "./wire.js";

/** Three times the interval of the server's keep-alive comments. */
const SILENCE_MS = 60_000;
/** Once percent-encoded, this stays under the 8 KiB that common proxies allow a URL. */
const MAX_URL_CURSOR_BYTES = 4096;

/** Server-Sent Events from the server, and HTTP requests to it. Using fetch keeps the token in a header. */
export class StreamLink implements Link {
  readonly transport = "sse";
  readonly #http: Http;
  readonly #options: LinkOptions;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(http: Http, options: LinkOptions) {
    this.#http = http;
    this.#options = options;
    void this.#read().catch((thrown: unknown) => {
      clearTimeout(this.#timer);
      options.life.end(toError(thrown));
    });
  }

  async write(write: Write): Promise<Ack> {
    const answer = await this.#post(write);
    if (!isAck(answer) || answer.conv_id !== write.conv_id) throw REDIRECTED;
    return answer;
  }

  #post(write: Write): Promise<unknown> {
    const messages = `${conversationPath(write.conv_id)}/messages`;
    switch (write.t) {
      case "send":
        return this.#request("POST", messages, write);
      case "edit":
        return this.#request("PATCH", `${messages}/${write.target}`, write);
      case "delete":
        return this.#request("DELETE", `${messages}/${write.target}`, write);
      case "react":
        return this.#request(write.on ? "PUT" : "DELETE", `${messages}/${write.target}/reactions/${encodeURIComponent(write.emoji)}`, write);
      case "pin":
        return this.#request(write.on ? "PUT" : "DELETE", `${conversationPath(write.conv_id)}/pins/${write.target}`, write);
    }
  }

  /** Of the signals, HTTP has only `read`. */
  signal(signal: Signal): void {
    if (signal.t !== "read") return;
    const mark = () => this.#request("POST", `${conversationPath(signal.conv_id)}/read`, { seq: signal.seq });
    this.#http.pauses.retry(mark, this.#options.life).catch(() => undefined); // The next link repeats it.
  }

  reauth(): void {
    this.#options.life.end(MOVING);
  }

  /** Nothing can be sent on a stream. A dead one is found by its silence, after SILENCE_MS. */
  probe(): void {}

  #request<T>(method: string, path: string, body: unknown): Promise<T> {
    return this.#http.once(method, path, body, this.#options.life);
  }

  async #read(): Promise<never> {
    const { token, life } = this.#options;
    const { cursors, gen } = this.#options.position(MAX_URL_CURSOR_BYTES);
    const partial = Object.keys(cursors).length < Object.keys(this.#options.position(Infinity).cursors).length;
    const response = await fetch(this.#http.base + withQuery("/v1/events", { cursors, gen, start: this.#options.start(), frames: OPTIONAL_FRAMES.join() }), {
      headers: { Authorization: `Bearer ${token}`, Accept: "text/event-stream" },
      signal: life.signal(),
    });
    if (!response.ok || !response.body) throw await refusalOf(response);
    for await (const data of this.#events(response.body)) {
      const frame = JSON.parse(data) as ServerFrame;
      if (frame.t === "error") throw new NatterError(frame.code === "unauthorized" ? frame.code : "unavailable", frame.message, frame.retry_after_ms);
      if (frame.t === "ready" && partial && frame.gen === gen) await this.#sync();
      life.throwIfEnded();
      this.#options.receive(frame);
    }
    throw new Error("the stream ended");
  }

  /** Catches up from all the cursors, for when the URL had room for only some. */
  async #sync(): Promise<void> {
    const { frames } = await this.#request<{ frames: Frame[] }>("POST", "/v1/sync", this.#options.position(MAX_CURSOR_BYTES));
    for (const frame of frames) this.#options.receive(frame);
  }

  /** Yields each event's data. A frame's JSON is on one line. */
  async *#events(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
    const reader = body.getReader();
    const decoder = new TextDecoder();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#options.life.end(toError("the server has gone silent")), SILENCE_MS);
      const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) yield line.slice("data:".length);
    }
  }
}
