import { NatterError, toError } from "./error.js";
import type { Life } from "./life.js";
import type { Link } from "./link.js";
import type { Ack, Change, Draft, Write } from "./protocol.js";
import type { Store } from "./store.js";
import { byteLength } from "./text.js";
import type { Pauses } from "./wait.js";
import { checkConvId, ulid } from "./wire.js";

const MAX_WRITES = 1024;
/** A larger frame would close the socket. */
const MAX_FRAME_BYTES = 1024 * 1024;

interface Entry {
  write: Write;
  /** Its name in the store. Names sort in the order of writing. */
  name: string;
  stored?: Promise<unknown>;
  /** Absent for a write that an earlier run, or another tab, has made. */
  caller?: { resolve(ack: Ack): void; reject(error: NatterError): void };
  onWire?: boolean;
}

interface Owner {
  life: Life;
  pauses: Pauses;
  store: Store;
  link(): Link | undefined;
  /** Called when a write is added or removed. `ack` is given if it was removed because the server committed it. */
  changed(write: Write, ack?: Ack): void;
  /** Called when the server refuses a write that has no caller here. */
  refused(write: Write, error: NatterError): void;
}

/**
 * Holds the writes that have no answer yet, and repeats each under its own key. When it is full, `add` fails.
 *
 * Only the first write of each conversation is on the wire. With more, a later one could be
 * accepted while an earlier one was rate limited or lost, and no retry could restore their order.
 *
 * Each is also in the store until it is answered. Tabs need no lock on those: if two send one, its key makes the second a repeat.
 */
export class WriteQueue {
  /** Oldest first. A conversation with no writes has no entry. */
  readonly #byConv = new Map<string, Entry[]>();
  readonly #names = new Set<string>();
  /** New writes wait for this, since those of an earlier run go first. */
  readonly #restored: Promise<void>;
  #lastOrder = 0;

  constructor(private readonly owner: Owner) {
    this.#restored = this.adoptStored();
  }

  unanswered(convId?: string): Write[] {
    return (convId === undefined ? [...this.#byConv.values()].flat() : (this.#byConv.get(convId) ?? [])).map((entry) => entry.write);
  }

  add(convId: string, change: (({ t: "send" } & Draft) | Change) & { client_msg_id?: string }): Promise<Ack> {
    return new Promise((resolve, reject) => {
      this.owner.life.throwIfEnded();
      if (this.#names.size >= MAX_WRITES) throw new NatterError("rate_limited", `${MAX_WRITES} writes are waiting for an answer already`);
      const write = checkedCopy({ ...change, conv_id: convId, client_msg_id: change.client_msg_id ?? ulid() });
      this.#lastOrder = Math.max(this.#lastOrder + 1, Date.now());
      const name = `write/${String(this.#lastOrder).padStart(15, "0")}/${ulid()}`;
      this.#insert({ write, name, stored: this.owner.store.write(name, write), caller: { resolve, reject } });
    });
  }

  /** Takes on the stored writes that it doesn't have, in case whoever made them has gone. */
  async adoptStored(): Promise<void> {
    const { store } = this.owner;
    for (const name of await store.names("write/")) {
      const write = this.#names.has(name) ? undefined : await store.read<Write>(name);
      this.#lastOrder = Math.max(this.#lastOrder, Number(name.split("/")[1]) || 0);
      if (write?.conv_id && !this.#names.has(name) && this.#names.size < MAX_WRITES) this.#insert({ write, name });
    }
  }

  #insert(entry: Entry): void {
    const entries = this.#byConv.get(entry.write.conv_id) ?? [];
    const later = entries.findIndex((other) => !other.onWire && other.name > entry.name);
    entries.splice(later < 0 ? entries.length : later, 0, entry);
    this.#byConv.set(entry.write.conv_id, entries);
    this.#names.add(entry.name);
    if (entries.length === 1) void this.#sendInOrder(entry.write.conv_id, entries);
    this.owner.changed(entry.write);
  }

  async #sendInOrder(convId: string, entries: Entry[]): Promise<void> {
    const { life, pauses, store } = this.owner;
    await this.#restored;
    for (let entry = entries[0]; entry; entry = entries[0]) {
      const { write, name, caller } = entry;
      entry.onWire = true;
      await entry.stored;
      const attempt = async () => {
        if (!caller && !(await store.read(name))) return undefined; // Another tab has had its answer.
        return this.owner.link()?.write(write) ?? Promise.reject(toError("not connected"));
      };
      const answer = await pauses.retry(attempt, life).catch(toError);
      entries.shift();
      if (entries.length === 0) this.#byConv.delete(convId);
      if (!(answer instanceof NatterError)) {
        if (answer) caller?.resolve(answer);
      } else if (caller) caller.reject(answer);
      else if (!life.ended) this.owner.refused(write, answer);
      if (answer && (!life.ended || !(answer instanceof NatterError))) void store.remove(name);
      this.#names.delete(name);
      this.owner.changed(write, answer instanceof NatterError ? undefined : answer);
    }
  }
}

/**
 * Copies a write, so that a retry has the same content whatever the caller does with its objects. It checks the
 * fields that match an answer to its write: the server may leave an invalid one out of its error frame, and the write
 * would then wait for ever.
 */
function checkedCopy(write: Write): Write {
  checkConvId(write.conv_id);
  const key: unknown = write.client_msg_id;
  if (typeof key !== "string" || !/^[^\p{Cc}\p{Cs}]+$/u.test(key) || byteLength(key) > 64) {
    throw new NatterError("bad_request", "client_msg_id must be 1 to 64 bytes with no control characters");
  }
  if (write.t === "react" && /^\.{0,2}$|\p{Cs}/u.test(write.emoji)) throw new NatterError("bad_request", "emoji must be text that can go in a path");
  const json = JSON.stringify(write);
  if (byteLength(json) > MAX_FRAME_BYTES) throw new NatterError("too_large", `a write's limit is ${MAX_FRAME_BYTES} bytes`);
  return JSON.parse(json) as Write;
}
