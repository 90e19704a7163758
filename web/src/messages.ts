import { applyChange, quoteOf, withChunk, without } from "./changes.js";
import type { List } from "./live.js";
import { type ListOwner, LiveList, LOADED } from "./livelist.js";
import { isNotice, type Page, Pages } from "./pages.js";
import type { Ack, ConversationEvent, Frame, Message, MsgEvent, Notice, Pending, Schemas, Write } from "./protocol.js";
import { Alarm } from "./wait.js";
import { isEvent, toMessage } from "./wire.js";

/** Which messages a list has. */
export interface MessageQuery {
  /** A root's `seq` for its replies, or 0 for only the roots. Where the root is hidden from the user, give a reply's. */
  thread?: number;
  /** Opens it around this `seq`, rather than at the latest. */
  around?: number;
  /** Also keeps `notices`, at the cost of a request for each page. */
  notices?: boolean;
}

interface Extra {
  /** The user's own messages that are on their way. */
  readonly pending: readonly Pending[];
  /** Whether the list ends before the latest message. New ones then don't join it. */
  readonly has_newer?: boolean;
  /** The changes of members and settings that lie among the items, if they were asked for. */
  readonly notices?: readonly Notice[];
}

/** Messages, oldest first, and after them in `pending` the user's own that are on their way. `loadMore` adds older ones. */
export type MessageList = List<Message, Extra>;

/** A list of messages that can be moved. */
export interface MessageWindow extends MessageList {
  /** Adds the next page of newer messages. */
  loadNewer(): Promise<void>;
  /** Replaces the items with those around a `seq`, or with none given the latest. */
  jump(seq?: number): void;
}

/** New messages push out the oldest beyond this many, or beyond as many as were asked for. */
const MAX_MESSAGES = 1000;
const STORED_ITEMS = 50;
/** How many earlier messages a list loads when it opens around one. */
const ITEMS_BEFORE = 25;
const NO_PAGE: Page = { messages: [], has_more: false };

/** @internal */
export class Messages extends LiveList<Message, Extra> implements MessageWindow {
  readonly #pages: Pages;
  readonly #expiry = new Alarm(this.life, () => this.#publish(this.current.items));
  /** Events up to this have been taken from the queue, or were in a load. */
  #appliedSeq = 0;
  /** The items reflect every event up to this. It is behind `#appliedSeq` while an event waits for a request. */
  #shownSeq = 0;
  /** Where a load begins, while the list ends before the latest message. */
  #around: number | undefined;
  /** Whether the application has asked for other items than these. */
  #jumping = false;
  /** Writes whose ack has arrived but whose event has not. They stay pending until it does. */
  #acked: { write: Write; seq: number }[] = [];
  /** Whether the link may have begun past events that the list lacks. */
  #unchecked = true;

  constructor(
    owner: ListOwner,
    readonly convId: string,
    private readonly query: MessageQuery,
    private readonly unanswered: () => Write[],
  ) {
    super(owner, `${convId}/messages/${query.thread ?? "all"}`, { pending: [] });
    this.#pages = new Pages(convId, (path) => this.get(path));
    this.#around = query.around;
    this.writesChanged();
  }

  /** Updates what is pending when a write is queued or answered. */
  writesChanged(write?: Write, ack?: Ack): void {
    if (write && ack?.seq && !this.current.error) this.#acked.push({ write, seq: ack.seq });
    this.#publish(this.current.items);
  }

  /**
   * Notes whether a new link resumed this conversation from our cursor. If not, the server starts at the account's
   * delivered cursor or at the head, which may be past events that we lack. The next event or `synced` checks for them.
   */
  connected(resumed: boolean): void {
    this.#unchecked ||= !resumed;
  }

  override synced(): void {
    this.enqueue(async () => {
      if (this.current.error || (await this.#hasMissedEvents())) this.reload();
      else for (const { seq } of this.current.items.filter(({ streaming }) => streaming)) await this.#reread(seq); // Chunks are not replayed.
    });
  }

  /** Even a link that resumed may lack a change of `retention_s`, since that event expires too. */
  async #hasMissedEvents(): Promise<boolean> {
    const [unchecked, { retention_s }] = [this.#unchecked, this.#pages];
    this.#unchecked = false;
    const head = await this.#pages.readHead();
    return (unchecked && head > this.#appliedSeq) || retention_s !== this.#pages.retention_s;
  }

  receive(frame: Frame): void {
    if (!("conv_id" in frame) || frame.conv_id !== this.convId) return;
    if (frame.t === "reset" || frame.t === "removed") {
      this.#acked = [];
      this.dropQueueAndReload();
    } else if (frame.t === "gap") {
      this.enqueue(() => {
        if (frame.last_seq > this.#appliedSeq || this.current.error) this.reload();
      });
    } else if (frame.t === "chunk") this.enqueue(() => this.#addChunk(frame));
    else if (isEvent(frame)) this.enqueue(() => this.#apply(frame));
  }

  jump(seq?: number): void {
    [this.#around, this.#jumping] = [seq, true];
    this.reload();
  }

  loadNewer(): Promise<void> {
    return this.ask("newer", async () => {
      if (!this.current.has_newer) return undefined;
      const after_seq = this.current.items.at(-1)?.seq ?? 0;
      const [{ messages, has_more } = NO_PAGE] = await this.#pages.read({ thread: this.query.thread, after_seq });
      const notices = await this.#noticesWith(after_seq, has_more, messages);
      if (!this.#jumping) this.#around = has_more ? after_seq : undefined;
      return () => this.#publish([...this.current.items, ...messages], { has_newer: has_more, notices });
    });
  }

  protected async load(): Promise<void> {
    const [{ thread }, around] = [this.query, this.#around];
    this.#jumping = false;
    this.#pages.bounds.clear();
    this.#pages.head = 0;
    const headBefore = await this.#pages.readHead();
    const queries = around ? [{ thread, before_seq: around, limit: ITEMS_BEFORE }, { thread, after_seq: around - 1 }] : [{ thread }];
    const [older = NO_PAGE, newer = NO_PAGE] = await this.#pages.read(...queries);
    const messages = [...older.messages, ...newer.messages];
    const notices = await this.#noticesWith(older.has_more ? (messages[0]?.seq ?? 1) - 1 : 0, newer.has_more, messages, []);
    if (this.#jumping as boolean) return; // Another load is due.
    this.#around = newer.has_more ? around : undefined;
    this.#appliedSeq = this.#shownSeq = headBefore;
    this.#publish(messages, { ...LOADED, has_more: older.has_more, has_newer: newer.has_more, notices });
  }

  protected async loadNext(): Promise<() => void> {
    const before_seq = this.current.items[0]?.seq;
    const [{ messages, has_more } = NO_PAGE] = await this.#pages.read({ thread: this.query.thread, before_seq });
    const earlier = this.query.notices && (await this.#pages.notices(has_more ? (messages[0]?.seq ?? 1) - 1 : 0, (before_seq ?? 1) - 1, messages));
    return () => this.#publish([...messages, ...this.current.items], { has_more, ...(earlier && { notices: [...earlier, ...(this.current.notices ?? [])] }) });
  }

  protected snapshot(): object | undefined {
    const { items, has_more, has_newer, notices } = this.current;
    const kept = items.slice(-STORED_ITEMS);
    const cut = kept.length < items.length;
    if (has_newer) return undefined;
    return { items: kept, has_more: has_more || cut, notices: notices?.filter(({ seq }) => !cut || seq > (kept[0]?.seq ?? 0)), retention_s: this.#pages.retention_s };
  }

  protected override restore({ items = [], retention_s, ...rest }: Partial<typeof this.current> & { retention_s?: number }): void {
    this.#pages.retention_s ??= retention_s;
    this.#publish(items, rest);
  }

  /** Returns the notices with those added that come after a `seq`: as far as these messages go, or if no more follow, to the head. */
  async #noticesWith(after: number, more: boolean, messages: Message[], held = this.current.notices ?? []): Promise<Notice[] | undefined> {
    if (!this.query.notices) return undefined;
    const found = await this.#pages.notices(after, more ? (messages.at(-1)?.seq ?? after) : this.#pages.head, messages);
    return [...held.filter(({ seq }) => seq <= after), ...found];
  }

  async #apply(event: ConversationEvent): Promise<void> {
    if (event.seq <= this.#appliedSeq && !this.current.error) return;
    const skips = this.#unchecked && event.seq > this.#appliedSeq + 1;
    this.#unchecked = false;
    this.#appliedSeq = event.seq;
    this.#pages.head = Math.max(this.#pages.head, event.seq);
    if (skips || this.current.error || this.#needsLoad(event)) {
      this.reload();
      return;
    }
    if (isNotice(event)) this.#addNotice(event);
    if (event.t === "msg") await this.#append(event);
    const about = event.t === "msg" ? event.thread : "target" in event ? event.target : undefined;
    if (about) await this.#change(about, event);
    if (event.t === "edit" || event.t === "delete") this.#requote(event);
    if (event.t === "delete") await this.#refreshReplyCount(event.target);
    this.#shownSeq = event.seq;
    if (this.#acked.length > 0) this.#publish(this.current.items);
  }

  /** Whether an event changes what the user may see, or is an imported message, whose reactions are in no event. */
  #needsLoad(event: ConversationEvent): boolean {
    if (event.t === "msg") return !!event.imported;
    if (event.t === "conv") return event.op === "delete" || event.conv.retention_s !== this.#pages.retention_s;
    return event.t === "member" && (event.op === "erase" || (event.op !== "update" && event.users.includes(this.owner.user() ?? "")));
  }

  #addNotice(notice: Notice): void {
    const { items, notices, has_newer } = this.current;
    const due = notices && !has_newer && notice.seq > (notices.at(-1)?.seq ?? 0);
    this.#publish(items, due ? { notices: [...notices.slice(1 - MAX_MESSAGES), notice] } : {});
  }

  async #append(event: MsgEvent): Promise<void> {
    if (this.current.has_newer || event.seq <= (this.current.items.at(-1)?.seq ?? 0)) return;
    // Among the roots are the replies whose own root can't be seen.
    if (!this.#belongs(event) && (this.query.thread !== 0 || (await this.#lookUp(event.thread ?? 0)))) return;
    const quoted = event.quote && quoteOf((await this.#lookUp(event.quote)) ?? { seq: event.quote });
    const { items, has_more } = this.current;
    const full = items.length >= MAX_MESSAGES;
    if (full) this.#pages.bounds.delete(items[0]?.seq ?? 0);
    this.#publish([...items.slice(full ? 1 : 0), { ...toMessage(event), ...(quoted && { quoted }) }], { has_more: has_more || full });
  }

  async #change(seq: number, event: ConversationEvent): Promise<void> {
    const message = this.#find(seq);
    const { headBefore, headAfter } = this.#pages.bounds.get(seq) ?? { headBefore: 0, headAfter: 0 };
    if (!message || event.seq <= headBefore) return;
    if (event.seq <= headAfter) await this.#reread(seq);
    else this.#replace(seq, [applyChange(message, event, this.owner.user())]);
  }

  async #addChunk(chunk: Schemas["ChunkFrame"]): Promise<void> {
    const message = this.#find(chunk.target);
    if (!message?.streaming) return;
    const grown = withChunk(message, chunk);
    if (grown) this.#replace(message.seq, [grown]);
    else await this.#reread(message.seq);
  }

  /** A quote that has only its `seq` is of a message that the user may not see, and stays so. */
  #requote(event: Schemas["EditFrame" | "DeleteFrame"]): void {
    const shows = ({ quoted }: Message) => quoted?.seq === event.target && Object.keys(quoted).length > 1;
    const now = { seq: event.target, ...(event.t === "edit" ? { body: event.body } : { deleted: true }) };
    const { items } = this.current;
    if (items.some(shows)) this.#publish(items.map((message) => (shows(message) ? { ...message, quoted: quoteOf({ ...now, sender: message.quoted?.sender }) } : message)));
  }

  /** Deleting a reply lowers its root's `reply_count`. The event does not name the root, so this looks it up. */
  async #refreshReplyCount(seq: number): Promise<void> {
    if (!this.current.items.some((root) => root.reply_count > 0 && root.seq < seq)) return;
    const thread = (await this.#lookUp(seq))?.thread;
    if (thread && this.#find(thread)) await this.#reread(thread);
  }

  async #reread(seq: number): Promise<void> {
    const [{ messages } = NO_PAGE] = await this.#pages.read({ before_seq: seq + 1, limit: 1 });
    this.#replace(seq, messages.filter((message) => message.seq === seq)); // None, if it has expired.
  }

  #find(seq: number): Message | undefined {
    return this.current.items.findLast((message) => message.seq === seq);
  }

  async #lookUp(seq: number): Promise<Message | undefined> {
    return this.#find(seq) ?? this.#pages.peek(seq);
  }

  #replace(seq: number, by: Message[]): void {
    this.#publish(this.current.items.flatMap((message) => (message.seq === seq ? by : [message])));
  }

  #belongs({ thread }: { thread?: number }): boolean {
    const asked = this.query.thread;
    return asked === undefined || asked === (thread ?? 0) || (asked > 0 && !!thread && thread === this.current.items[0]?.thread);
  }

  /** Publishes the items and the pending writes together, so that a message is never in both, or in neither. */
  #publish(messages: readonly Message[], rest: Partial<typeof this.current> = {}): void {
    this.#acked = this.#acked.filter(({ seq }) => seq > this.#shownSeq);
    const [writes, me] = [[...this.#acked.map(({ write }) => write), ...this.unanswered()], this.owner.user()];
    const pending = writes.filter((write) => write.t === "send" && this.#belongs(write) && !messages.some((m) => m.client_msg_id === write.client_msg_id && m.sender === me));
    const changes = writes.filter((write) => write.t !== "send");
    const items = messages.map((message) => {
      const own = changes.filter(({ target }) => target === message.seq);
      return own.length > 0 ? { ...message, pending: own } : message.pending ? without(message, "pending") : message;
    });
    this.update(this.#unexpired({ ...this.current, ...rest, items, pending }));
  }

  /** The server tells nobody of an expiry, so what has had its time is dropped here. */
  #unexpired(state: typeof this.current): typeof this.current {
    const keepMs = (this.#pages.retention_s || Infinity) * 1000;
    const left = ({ ts }: { ts: number }) => ts + keepMs - Date.now();
    const [items, notices] = [state.items.filter((message) => left(message) > 0), state.notices?.filter((notice) => left(notice) > 0)];
    this.#expiry.set(Math.min(...[items[0], notices?.[0]].map((first) => (first ? left(first) : Infinity))));
    return { ...state, items, has_more: state.has_more && items.length === state.items.length, ...(notices && { notices }) };
  }
}
