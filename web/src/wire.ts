import { NatterError } from "./error.js";
import type { ConversationEvent, Frame, Message, MsgEvent, Schemas } from "./protocol.js";

/** Everything that a socket or a stream carries. */
export type ServerFrame = Frame | Schemas[`${"Ready" | "Synced" | "Hb" | "Reauthed" | "Reconnect" | "Ack" | "Error"}Frame`];

/** A frame that gets no answer. */
export type Signal =
  | { t: "read" | "delivered"; conv_id: string; seq: number }
  | { t: "typing"; conv_id: string }
  | { t: "view"; convs: string[] }
  | { t: "watch"; users: string[] };

/** The most conversations in a `view`, users in a `watch`, and items in a page. */
export const MAX_LIST = 200;
export const MAX_EVENT_PAGE = 1000;
/** Leaves room for the rest of a hello, or of a request, within 1 MiB. */
export const MAX_CURSOR_BYTES = 960 * 1024;
/** The frames that a link gets only if it asks. */
export const OPTIONAL_FRAMES = ["own", "chunk"];

/** Whether a frame takes up a `seq`, as kinds that this client doesn't know may. */
export function isEvent(frame: ServerFrame): frame is ConversationEvent {
  return "conv_id" in frame && "seq" in frame && frame.t !== "ack" && frame.t !== "receipt";
}

export function toMessage(event: MsgEvent): Message {
  return { ...event, reply_count: 0, reactions: [] };
}

/** Whether a value has the form of a conversation's id. */
export function isConvId(value: unknown): value is string {
  return typeof value === "string" && /^[\w:-]{1,128}$/.test(value);
}

export function checkConvId(convId: unknown): void {
  if (!isConvId(convId)) throw new NatterError("bad_request", "conv_id must be 1 to 128 of A-Z, a-z, 0-9, _, : and -");
}

export function conversationPath(convId: string): string {
  return `/v1/conversations/${encodeURIComponent(convId)}`;
}

type Plain = string | number | boolean;
export type Query = Record<string, Plain | readonly Plain[] | Record<string, Plain> | undefined>;

/** A list repeats its name, `meta` gives each key as `meta.KEY`, and any other object is JSON. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]): [string, Plain][] => {
    if (typeof value !== "object") return value === undefined ? [] : [[name, value]];
    if (Array.isArray(value)) return value.map((item: Plain) => [name, item]);
    return name === "meta" ? Object.entries(value).map(([key, item]) => [`meta.${key}`, item]) : [[name, JSON.stringify(value)]];
  });
  return `${path}?${pairs.map((pair) => pair.map(encodePart).join("=")).join("&")}`;
}

/** Half of a surrogate pair would make encodeURIComponent throw. */
export function encodePart(part: Plain): string {
  return encodeURIComponent(String(part).replace(/\p{Cs}/gu, "\ufffd"));
}

/** Makes a ULID: 10 characters of time, then 16 random ones. It is no secret, so without `crypto` any randomness will do. */
export function ulid(): string {
  const time = Array.from(Date.now().toString(32).padStart(10, "0"), (digit) => parseInt(digit, 32));
  const random = (globalThis as { crypto?: Crypto }).crypto?.getRandomValues(new Uint8Array(16)) ?? Array.from({ length: 16 }, () => Math.floor(Math.random() * 32));
  return [...time, ...random].map((n) => "0123456789ABCDEFGHJKMNPQRSTVWXYZ".charAt(n % 32)).join("");
}
