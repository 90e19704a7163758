// What can be done to a message: the commonest in a bar for the mouse and the keyboard, and all of it in a menu.
import { useState } from "preact/hooks";

import type { Message } from "../src/index.js";
import { usePane } from "./context.js";
import { type Choice, Choices, Dialog, Field } from "./dialog.js";
import { IconButton } from "./icons.js";
import { go } from "./place.js";
import { useChat } from "./session.js";
import { textOf } from "./words.js";

const EMOJI = ["👍", "❤️", "😂", "🎉", "😮", "🙏"];
const EMOJI_IN_BAR = 3;

function useCommonChoices(message: Message): (Choice | false)[] {
  const { me } = useChat();
  const { writable, inThread, onEdit, onQuote } = usePane();
  const reply = () => go({ conv: message.conv_id, thread: message.thread ?? message.seq, at: message.thread && message.seq });
  return [
    writable && !inThread && { icon: "thread", label: "Reply in thread", run: reply },
    writable && { icon: "quote", label: "Quote", run: () => onQuote(message) },
    writable && message.sender === me && !message.streaming && { icon: "edit", label: "Edit", run: () => onEdit(message) },
  ];
}

function Emoji({ message, limit }: { message: Message; limit?: number }) {
  const { client, report } = useChat();
  const { reactions, writable } = usePane();
  const toggle = (emoji: string) => {
    const given = message.reactions.some((reaction) => reaction.me && reaction.emoji === emoji);
    client.react(message.conv_id, message.seq, emoji, !given).catch(report);
  };
  const offered = writable ? (reactions ?? EMOJI).slice(0, limit) : [];
  return <div class="emoji">{offered.map((emoji) => <button key={emoji} type="button" class="icon-button" data-closes onClick={() => toggle(emoji)}>{emoji}</button>)}</div>;
}

export function ActionBar({ message, onMore }: { message: Message; onMore: () => void }) {
  return (
    <div class="actions" role="group" aria-label="Actions">
      <Emoji message={message} limit={EMOJI_IN_BAR} />
      {useCommonChoices(message).map((choice) => choice && <IconButton key={choice.label} icon={choice.icon} label={choice.label} onClick={choice.run} />)}
      <IconButton icon="more" label="More" onClick={onMore} />
    </div>
  );
}

export function ActionMenu({ message, onReport, onClose }: { message: Message; onReport: () => void; onClose: () => void }) {
  const { client, me, ask, report } = useChat();
  const { type, role, writable, onMarkUnread } = usePane();
  const [chosen, setChosen] = useState<Choice>();
  const { conv_id, seq, pinned } = message;
  const [mine, admin] = [message.sender === me, role !== "member"];
  const remove = () => void client.delete(conv_id, seq).catch(report); // Not awaited: while offline, it waits in the client's write queue.
  const choices: (Choice | false)[] = [
    ...useCommonChoices(message),
    writable && (admin || type === "dm") && { icon: "pin", label: pinned ? "Unpin" : "Pin", run: () => void client.pin(conv_id, seq, !pinned).catch(report) },
    !mine && { icon: "unread", label: "Mark as unread", run: () => onMarkUnread(message) },
    !mine && type !== "inbox" && { icon: "flag", label: "Report", run: onReport },
    (mine || admin) && { icon: "trash", label: "Delete", danger: true, run: () => ask({ title: "Delete this message?", text: textOf(message), action: "Delete for everyone", onYes: remove }) },
  ];
  // A choice runs once the menu has closed and given the focus back, so that it can move the focus itself.
  const closed = () => {
    onClose();
    chosen?.run();
  };
  return (
    <Dialog title="Message" onClose={closed}>
      <blockquote class="excerpt" dir="auto">{textOf(message)}</blockquote>
      <Emoji message={message} />
      <Choices choices={choices.map((choice) => choice && { ...choice, run: () => setChosen(choice) })} />
    </Dialog>
  );
}

export function ReportDialog({ message, onClose }: { message: Message; onClose: () => void }) {
  const { client, tell } = useChat();
  const [reason, setReason] = useState("");
  const send = async () => {
    await client.call("report", { id: message.conv_id, seq: message.seq, reason });
    tell({ text: "Thank you. The moderators have your report." });
  };
  return (
    <Dialog title="Report this message" action="Send the report" onSubmit={send} onClose={onClose}>
      <blockquote class="excerpt" dir="auto">{textOf(message)}</blockquote>
      <Field label="What is wrong with it?" example="spam" value={reason} onInput={setReason} />
    </Dialog>
  );
}
