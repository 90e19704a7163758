import { useState } from "preact/hooks";

import { type Message, type Pending, type Schemas, withPending } from "../src/index.js";
import { ActionBar, ActionMenu, ReportDialog } from "./actions.js";
import { Body } from "./body.js";
import { usePane } from "./context.js";
import { Attachment } from "./files.js";
import { Icon, IconButton, type IconName } from "./icons.js";
import { Avatar, Name, tintOf } from "./names.js";
import { hrefOf } from "./place.js";
import { useChat } from "./session.js";
import { count, timeOf } from "./words.js";

const TICKS = { Sending: "clock", Sent: "tick", Delivered: "ticks", Read: "ticks" } satisfies Record<string, IconName>;

interface Props {
  message: Message;
  /** Whether it starts a run by one sender. */
  first: boolean;
  /** Whether Tab stops at it. */
  stop: boolean;
  flash?: boolean;
  progress?: keyof typeof TICKS;
}

export function MessageItem({ message: stored, first, stop, flash = false, progress = "Sent" }: Props) {
  const { me } = useChat();
  const { inThread } = usePane();
  // The bar is drawn only for a mouse or a keyboard. With :hover, a finger's tap would show a button and press it.
  const [hovered, setHovered] = useState(false);
  const [focused, setFocused] = useState(false);
  const [dialog, setDialog] = useState<"menu" | "report">();
  const close = () => setDialog(undefined);
  const message = withPending(stored);
  const { conv_id, seq, ts, sender, thread, quoted, deleted = false } = message;
  const mine = sender === me;
  const mentioned = !deleted && !mine && (!!message.mention_all || !!message.mentions?.includes(me));
  return (
    <>
      <article
        class="message" tabIndex={stop ? 0 : -1} data-seq={seq} data-mine={mine} data-first={first} data-flash={flash}
        onPointerMove={({ pointerType }) => setHovered(pointerType === "mouse")}
        onPointerLeave={() => setHovered(false)}
        onFocusIn={({ target }) => setFocused((target as Element).matches(":focus-visible"))}
        onFocusOut={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget as Node | null) || setFocused(false)}
      >
        {first && !mine && <Avatar user={sender} />}
        <span class={first && !mine ? `sender ${tintOf(sender)}` : "unseen"}><Name user={sender} /></span>
        <div class="bubble" data-deleted={deleted} data-mentioned={mentioned}>
          {thread && !inThread && <a class="in-thread" href={hrefOf({ conv: conv_id, thread, at: seq })}><Icon name="thread" />Replied in a thread</a>}
          {quoted && !deleted && <Quote convId={conv_id} quoted={quoted} />}
          {message.files?.map((file) => <Attachment key={file.id} convId={conv_id} file={file} />)}
          <Body message={message} />
          <span class="meta">
            {message.pinned && <span role="img" aria-label="Pinned" title="Pinned"><Icon name="pin" /></span>}
            {message.interrupted && <span>cut short</span>}
            {message.edited_ts && !deleted && <span>edited</span>}
            <time dateTime={new Date(ts).toISOString()}>{timeOf(ts)}</time>
            {stored.pending ? <Ticks progress="Sending" /> : mine && !deleted && <Ticks progress={progress} />}
            {!deleted && <IconButton icon="more" label="Message actions" onClick={() => setDialog("menu")} />}
          </span>
          {!deleted && (hovered || focused) && <ActionBar message={message} onMore={() => setDialog("menu")} />}
        </div>
        <Chips message={message} />
      </article>
      {dialog === "menu" && <ActionMenu message={message} onReport={() => setDialog("report")} onClose={close} />}
      {dialog === "report" && <ReportDialog message={message} onClose={close} />}
    </>
  );
}

export function PendingItem({ draft }: { draft: Pending }) {
  return (
    <article class="message pending" data-mine>
      <div class="bubble">
        {!!draft.files?.length && <span class="file"><Icon name="clip" />{count(draft.files.length, "file")}</span>}
        <Body message={draft} />
        <span class="meta"><Ticks progress="Sending" /></span>
      </div>
    </article>
  );
}

function Quote({ convId, quoted: { seq, sender, body, deleted } }: { convId: string; quoted: Schemas["Quoted"] }) {
  if (deleted || !(sender ?? body)) return <span class="quoted hint">{deleted ? "A deleted message" : "A message that you can't see"}</span>;
  return (
    <a class="quoted" href={hrefOf({ conv: convId, at: seq })}>
      <span class={`name ${tintOf(sender)}`}><Name user={sender} /></span>
      <span class="excerpt" dir="auto">{body ?? "An attachment"}</span>
    </a>
  );
}

function Ticks({ progress }: { progress: keyof typeof TICKS }) {
  return <span class="ticks" role="img" aria-label={progress} title={progress}><Icon name={TICKS[progress]} /></span>;
}

function Chips({ message: { conv_id, seq, reactions, reply_count } }: { message: Message }) {
  const { client, report } = useChat();
  const replies = !usePane().inThread && reply_count > 0;
  if (reactions.length === 0 && !replies) return null;
  return (
    <div class="chips">
      {reactions.map(({ emoji, count: n, me }) => (
        <button key={emoji} class="chip" aria-pressed={me} onClick={() => void client.react(conv_id, seq, emoji, !me).catch(report)}>
          <bdi>{emoji}</bdi> {n}
        </button>
      ))}
      {replies && (
        <a class="chip replies" href={hrefOf({ conv: conv_id, thread: seq })}>
          <Icon name="thread" />
          {count(reply_count, "reply", "replies")}
        </a>
      )}
    </div>
  );
}
