import type { ConnectionState } from "./connection.js";
import { type ConversationFilter, type ConversationQuery, Conversations } from "./conversations.js";
import { Core } from "./core.js";
import { NatterError } from "./error.js";
import type { UploadOptions } from "./files.js";
import type { List, Live } from "./live.js";
import { Members } from "./members.js";
import { type MessageQuery, Messages, type MessageWindow } from "./messages.js";
import { type Answer, type Arguments, call, type Operation, RETRY_BUDGET_MS } from "./operations.js";
import type { ClientOptions } from "./options.js";
import type { Ack, Conversation, Draft, Member, Message, NewConversation, Position, Presence, Profile, Upload, Write } from "./protocol.js";
import { Unread, type UnreadTotals } from "./unread.js";
import { checkConvId, ulid } from "./wire.js";

/** One user's connection to Natter. It connects at once, and keeps reconnecting until it is closed. */
export class Client {
  readonly connection: Live<ConnectionState>;
  /** The presence of the users given to `watch`. It is empty while offline. */
  readonly presence: Live<ReadonlyMap<string, Presence>>;
  readonly #core: Core;

  constructor(options: ClientOptions) {
    this.#core = new Core(options);
    this.connection = this.#core.connection.state;
    this.presence = this.#core.presence;
  }

  /** Opens the list of the user's conversations, with their unread counts. Unless the query says otherwise it has all, latest activity first. */
  conversations(query: ConversationQuery = {}): List<Conversation> {
    return this.#core.register(new Conversations(this.#core, query));
  }

  /** Opens a list of just one conversation, for a screen that may be reached by a link. */
  conversation(convId: string): List<Conversation> {
    checkConvId(convId);
    return this.#core.register(new Conversations(this.#core, {}, convId));
  }

  /** Opens the unread totals over all the user's conversations that match, loaded or not. */
  unread(filter: ConversationFilter = {}): UnreadTotals {
    return this.#core.register(new Unread(this.#core, filter));
  }

  /** Opens a conversation's messages. */
  messages(convId: string, query: MessageQuery = {}): MessageWindow {
    checkConvId(convId);
    return this.#core.register(new Messages(this.#core, convId, query, () => this.#core.writes.unanswered(convId)));
  }

  /** Returns a user's profile, which is undefined until it has loaded, or if there is none. It is cached for five minutes. */
  profile(user: string): Live<Profile | undefined> {
    return this.#core.profiles.get(user);
  }

  /** Opens a conversation's members, with how far each has read and whether they are typing. */
  members(convId: string): List<Member> {
    checkConvId(convId);
    return this.#core.register(new Members(this.#core, convId));
  }

  /** Sends a message. Like the other writes, it settles when the server commits or refuses it, however many reconnects that takes. */
  send(convId: string, draft: Draft): Promise<Ack> {
    return this.#core.writes.add(convId, { ...draft, t: "send" });
  }

  /** Replaces the `body`, `data` and `mentions` of the message at `seq`. */
  edit(convId: string, seq: number, draft: Pick<Draft, "body" | "data" | "mentions" | "client_msg_id">): Promise<Ack> {
    return this.#core.writes.add(convId, { ...draft, t: "edit", target: seq });
  }

  /** Deletes the message at `seq`. */
  delete(convId: string, seq: number): Promise<Ack> {
    return this.#core.writes.add(convId, { t: "delete", target: seq });
  }

  /** Adds the user's reaction to the message at `seq`, or takes it back if `on` is false. */
  react(convId: string, seq: number, emoji: string, on = true): Promise<Ack> {
    return this.#core.writes.add(convId, { t: "react", target: seq, emoji, on });
  }

  /** Pins the message at `seq`, or unpins it if `on` is false. */
  pin(convId: string, seq: number, on = true): Promise<Ack> {
    return this.#core.writes.add(convId, { t: "pin", target: seq, on });
  }

  /** Returns the writes that have no answer yet. */
  unsent(): Write[] {
    return this.#core.writes.unanswered();
  }

  /** Uploads a file. Its `id` then goes in a draft's `files`. */
  upload(convId: string, file: Blob, options: UploadOptions = {}): Promise<Upload> {
    return this.#core.files.upload(convId, file, options);
  }

  /** Returns a URL for a file's bytes, which needs no credentials and lasts for at least a quarter of an hour. */
  fileURL(convId: string, fileId: string): Promise<string> {
    return this.#core.files.url(convId, fileId);
  }

  /** Moves the account's read cursor, and with it the delivered cursor. */
  markRead(convId: string, seq: number): void {
    this.#core.markRead(convId, seq);
  }

  /** Moves the account's delivered cursor. */
  markDelivered(convId: string, seq: number): void {
    this.#core.signals.mark("delivered", convId, seq);
  }

  /** Says that the user is typing. It may be called on every keystroke. */
  typing(convId: string): void {
    this.#core.signals.typing(convId);
  }

  /** Names up to 200 users whose `presence` to follow, in place of the last list. */
  watch(users: readonly string[]): void {
    this.#core.signals.setList({ t: "watch", users: this.#core.presence.watch(users) });
  }

  /** Creates a conversation. For a `dm` that exists, it returns that one. */
  createConversation(conversation: NewConversation): Promise<Conversation> {
    return this.call("createConversation", { ...conversation, client_msg_id: conversation.client_msg_id ?? ulid() }) as Promise<Conversation>;
  }

  /** Finds the messages that have all the words of `q`, newest first. For more, pass `next` as `cursor`. */
  search(query: Arguments<"search">): Promise<{ messages: Message[]; next?: string }> {
    return this.call("search", query) as Promise<{ messages: Message[]; next?: string }>;
  }

  /** Calls a route by its `operationId`. It is repeated for up to 30 s if it reads, sets a value, or has a `client_msg_id`. */
  call<Op extends Operation>(operation: Op, args: Arguments<Op>): Promise<Answer<Op>> {
    return call(this.#core.http, this.#core.life, operation, args);
  }

  /** Calls any route of the HTTP API as the user, and returns its JSON unchecked. Only a GET is repeated. */
  async request<Answer = unknown>(method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE", path: string, body?: object): Promise<Answer> {
    if (!path.startsWith("/")) throw new NatterError("bad_request", "path must start with /, as in /v1/conversations");
    const { http, life } = this.#core;
    return http.pauses.retry(() => http.once<Answer>(method, path, method === "GET" ? undefined : body, life), life, method === "GET" ? RETRY_BUDGET_MS : -1);
  }

  /** Covers exactly the events that `onFrame` has been given. */
  position(): Position {
    return this.#core.ordering.position(Infinity);
  }

  /** Drops the connection and makes a new one at once. In a browser, a change of network does this by itself. */
  reconnect(): void {
    this.#core.connection.reconnect();
  }

  /** Closes the connection and the lists. Unanswered writes fail with `closed`, and may or may not have been committed. With a storage, the next client sends them. */
  close(): void {
    this.#core.signals.flush(Infinity);
    this.#core.life.end(new NatterError("closed", "the client is closed"));
  }

  /** Closes the client, and removes all that the storage has of this user, unsent writes included. It is for signing out. */
  forget(): Promise<void> {
    this.close();
    return this.#core.store.clear();
  }
}
