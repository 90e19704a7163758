import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Conversation, Member, Message, MessageWindow } from "../src/index.js";
import { Composer } from "./composer.js";
import { PaneContext, type PaneFacts } from "./context.js";
import { useLive, useVisible } from "./hooks.js";
import { Icon } from "./icons.js";
import { Name } from "./names.js";
import { go, type Place } from "./place.js";
import { type Reading, unreadFrom } from "./reading.js";
import { Scrolling, type Target, type View } from "./scrolling.js";
import { useChat } from "./session.js";
import { Timeline } from "./timeline.js";
import { count, whyBarred } from "./words.js";

/** Pages overlap, so that no message falls between two. */
const PAGE_SHARE = 0.8;

interface Props {
  conv: Conversation;
  /** Whether `conv` is as the browser stored it, so that its unread count may be old. */
  stale: boolean;
  list: MessageWindow;
  reading: Reading;
  others: readonly Member[];
  place: Place;
  /** Set in a thread's pane. `root` is null if the user can't see it. */
  thread?: { seq: number; root: Message | null | undefined };
}

/** A list of messages, and the box to write to it. */
export function Pane({ conv, stale, list, reading, others, place, thread }: Props) {
  const { me, tell } = useChat();
  const { items } = useLive(list);
  const visible = useVisible();
  const scroller = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<View>({ seqs: [], atEnd: true });
  const [newFrom, setNewFrom] = useState<number>();
  const scrolling = useMemo(() => new Scrolling(list, () => tell({ text: "That message is gone, or hidden from you." }), setNewFrom), []);
  const [target, setTarget] = useState<Target | undefined>(place.at ? { to: "message", seq: place.at } : undefined);
  // Nothing counts as seen until the pane is where it opens.
  const [opened, setOpened] = useState(false);
  const facts = useFacts(conv, thread?.seq);
  const focused = !!thread || !place.thread;

  const toUnread = () => {
    setNewFrom(unreadFrom(conv));
    setTarget({ to: "line", seq: unreadFrom(conv) });
  };
  useLayoutEffect(() => {
    if (stale || opened) return;
    setOpened(true);
    if (conv.unread === 0) return;
    if (place.at) setNewFrom(unreadFrom(conv));
    else toUnread();
  }, [stale]);
  useLayoutEffect(() => {
    if (place.at) setTarget({ to: "message", seq: place.at });
  }, [place]);
  useLayoutEffect(() => {
    if (target) scrolling.seek(target);
  }, [target]);

  const settle = useRef(() => {});
  settle.current = () => {
    const now = scroller.current && scrolling.settle(scroller.current, { me, readSeq: conv.read_seq, visible });
    if (!now) return;
    if (visible && opened) reading.see(conv, now.seqs);
    if (now.atEnd !== view.atEnd || now.seqs.join() !== view.seqs.join()) setView(now);
  };
  useLayoutEffect(() => settle.current());
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => settle.current());
    for (const element of [scroller.current, scroller.current?.firstElementChild]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const [top, bottom] = [view.seqs[0], view.seqs.at(-1) ?? 0];
  const skipped = !thread && !!top && reading.skipped(conv, top);
  const below = thread || view.atEnd ? 0 : reading.below(conv, bottom);
  const typing = focused ? others.filter((member) => member.typing) : [];
  const editLast = () => {
    const last = items.findLast(({ sender, deleted, streaming }) => sender === me && !deleted && !streaming);
    if (last) facts.onEdit(last);
  };
  const turnPage = (by: number) => scroller.current?.scrollBy(0, by * PAGE_SHARE * scroller.current.clientHeight);
  return (
    <PaneContext.Provider value={facts}>
      <div class="history">
        <div ref={scroller} class="scroller" onScroll={() => settle.current()}>
          <Timeline conv={conv} list={list} root={thread?.root} others={others} newFrom={newFrom} flash={place.at} />
        </div>
        {skipped && (
          <div class="skipped">
            <button onClick={toUnread}>{count(conv.unread, "unread message")}</button>
            <button onClick={() => reading.markTo(conv, conv.last_message?.seq ?? 0)}>Mark as read</button>
          </div>
        )}
        {!view.atEnd && (
          <button class="down" aria-label="Go to the latest" title="Go to the latest" onClick={() => setTarget({ to: "end" })}>
            {below > 0 && <span class="badge">{below.toLocaleString()}</span>}
            <Icon name="down" />
          </button>
        )}
      </div>
      <p class="typing" aria-live="polite">
        {typing.length > 1 ? "Several people are typing" : typing.map(({ user }) => <><Name user={user} /> is typing</>)}
      </p>
      <Composer conv={conv} thread={thread?.seq} others={others} focused={focused} onEditLast={editLast} onPage={turnPage} onSend={() => setTarget({ to: "end" })} />
    </PaneContext.Provider>
  );
}

function useFacts(conv: Conversation, thread: number | undefined): PaneFacts {
  const { client, drafts, ask, report } = useChat();
  const latest = useRef(conv);
  latest.current = conv;
  const { id, type, role, reactions } = conv;
  const writable = !whyBarred(conv);
  const onEdit = ({ seq, body = "", data }: Message) => {
    const begin = () => drafts.change(id, thread, () => ({ edit: { seq, text: body, data } }));
    const { edit } = drafts.get(id, thread);
    if (!edit) begin();
    else if (edit.seq !== seq) ask({ title: "Drop the edit that you began?", text: edit.text, action: "Drop it", onYes: begin });
  };
  const onQuote = ({ seq, sender, body, files }: Message) => drafts.change(id, thread, () => ({ quote: { seq, sender, body: body ?? files?.[0]?.name } }));
  const onMarkUnread = ({ seq }: Message) => {
    go({}); // In the room, the message would be read again at once.
    // A `read` that arrived later would end the mark, so the cursor is stored first.
    client.call("read", { id, seq: latest.current.read_seq }).then(() => client.call("markUnread", { id, seq })).catch(report);
  };
  return useMemo(() => ({ type, role, reactions, writable, inThread: !!thread, onEdit, onQuote, onMarkUnread }), [thread, role, writable, reactions?.join()]);
}
