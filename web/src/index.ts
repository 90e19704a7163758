export { withPending } from "./changes.js";
export { Client } from "./client.js";
export type { ConnectionState } from "./connection.js";
export type { ConversationFilter, ConversationQuery } from "./conversations.js";
export { NatterError } from "./error.js";
export type { UploadOptions } from "./files.js";
export type { List, ListState, Live } from "./live.js";
export type { MessageList, MessageQuery, MessageWindow } from "./messages.js";
export type { Answer, Arguments, Operation } from "./operations.js";
export type { ClientOptions } from "./options.js";
export type {
  Ack, Change, Conversation, ConversationEvent, Draft, Frame, Member, Message, NewConversation, Notice, Pending, Position, Presence, Profile,
  Reaction, Schemas, Upload, Write,
} from "./protocol.js";
export { type ClientStorage, indexedDBStorage } from "./storage.js";
export type { UnreadTotals } from "./unread.js";
export { isConvId } from "./wire.js";
