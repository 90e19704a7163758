import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { type Conversation, isConvId, NatterError } from "../src/index.js";
import { CreateDialog } from "./create.js";
import { Dialog } from "./dialog.js";
import { useLive, useOpened, useWindowEvent } from "./hooks.js";
import { IconButton } from "./icons.js";
import { JoinDialog } from "./invites.js";
import { go, hrefOf, usePlace } from "./place.js";
import { RoomById } from "./room.js";
import { type Chat, ChatContext, type Question, type Session, type Toast } from "./session.js";
import { Sidebar } from "./sidebar.js";
import { ConnectionBanner } from "./status.js";
import { count, isolate, reasonOf, titleOf } from "./words.js";

/** The protocol's limit for `watch`. */
const MAX_WATCHED = 200;
const MAX_TOASTS = 3;

export function App({ session, onSignOut }: { session: Session; onSignOut: (how: { forget: boolean }) => Promise<void> }) {
  const { client, me, drafts } = session;
  const [toasts, setToasts] = useState<readonly Toast[]>([]);
  const [question, ask] = useState<Question>();
  const [creating, setCreating] = useState(false);
  const [present, setPresent] = useState<readonly string[]>([]);
  const chat = useMemo((): Chat => {
    session.tell = (toast) => setToasts((old) => [...old.filter(({ text }) => text !== toast.text), toast].slice(-MAX_TOASTS));
    return { ...session, ask, report: (thrown) => session.tell({ text: reasonOf(thrown) }) };
  }, []);

  const active = useOpened(() => client.conversations({ archived: false, sort: "message" }));
  const archive = useOpened(() => client.conversations({ archived: true, sort: "message" }));
  const { unread } = useLive(useOpened(() => client.unread()));
  const lists = [useLive(active), useLive(archive)];
  const convs = active.current.items;
  const { status } = useLive(client.connection);
  const place = usePlace();
  const openId = status !== "closed" && isConvId(place.conv) ? place.conv : undefined;
  const [listed] = lists.flatMap(({ items, cached = false }) => items.filter(({ id }) => id === openId).map((conv) => ({ conv, stale: cached })));
  const watched = [...new Set([...present, ...convs.flatMap(({ peer }) => peer ?? [])])].slice(0, MAX_WATCHED);

  useDepartures(chat, convs);
  useDepartures(chat, archive.current.items);
  useEffect(() => void (document.title = `${unread > 0 ? `(${unread}) ` : ""}${me} · Natter`), [unread]);
  useEffect(() => convs.forEach(({ id, last_message }) => last_message && client.markDelivered(id, last_message.seq)), [convs]);
  useEffect(() => client.watch(watched), [watched.join("\n")]);
  useWindowEvent("storage", () => drafts.changes.dispatchEvent(new Event("change"))); // The user's other tabs share the drafts.
  useWindowEvent("keydown", (event) => {
    if (!event.altKey || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    const next = convs[convs.findIndex(({ id }) => id === openId) + (event.key === "ArrowUp" ? -1 : 1)];
    if (next) go({ conv: next.id });
  });
  const askToSignOut = () => {
    const [unsent, begun] = [client.unsent().length, drafts.texts().length];
    const losses = [unsent > 0 && count(unsent, "unsent message"), begun > 0 && count(begun, "draft")].filter(Boolean).join(" and ");
    const text = losses ? `You will lose ${losses}.` : "Everything that you wrote has been sent.";
    ask({ title: "Sign out?", text, action: "Sign out", onYes: () => onSignOut({ forget: true }) });
  };
  const dismiss = (toast: Toast) => setToasts((old) => old.filter((other) => other !== toast));

  return (
    <ChatContext.Provider value={chat}>
      <div class="app" data-open={!!openId}>
        <ConnectionBanner onSignOut={() => void onSignOut({ forget: false })} />
        <Sidebar active={active} archive={archive} openId={openId} onCreate={() => setCreating(true)} onSignOut={askToSignOut} />
        {openId ? (
          <RoomById key={openId} id={openId} listed={listed} place={place} onMembers={setPresent} />
        ) : (
          <main class="welcome">{!active.current.loading && <Welcome first={convs.length === 0} onCreate={() => setCreating(true)} />}</main>
        )}
        {creating && <CreateDialog onClose={() => setCreating(false)} />}
        {place.invite && <JoinDialog key={place.invite} code={place.invite} />}
        {question && (
          <Dialog title={question.title} action={question.action} danger onSubmit={question.onYes} onClose={() => ask(undefined)}>
            <p class="excerpt" dir="auto">{question.text}</p>
          </Dialog>
        )}
        <div class="toasts" onMouseDown={(event) => event.preventDefault()}>
          {toasts.map((toast) => (
            <div key={toast.text} class="toast" role="alert">
              <span>{toast.text}</span>
              {toast.place && hrefOf(toast.place) !== hrefOf({ conv: place.conv, thread: place.thread }) && <a class="more" href={hrefOf(toast.place)} onClick={() => dismiss(toast)}>Show</a>}
              <IconButton icon="close" label="Dismiss" onClick={() => dismiss(toast)} />
            </div>
          ))}
        </div>
      </div>
    </ChatContext.Provider>
  );
}

/** Tells the user when a conversation has left a list because they are no longer in it, rather than for another list or page. */
function useDepartures({ client, drafts, tell }: Chat, convs: readonly Conversation[]): void {
  const before = useRef(convs);
  useEffect(() => {
    const ids = new Set(convs.map(({ id }) => id));
    for (const conv of before.current.filter(({ id }) => !ids.has(id))) {
      client.call("getConversation", { id: conv.id }).catch((thrown: unknown) => {
        if (!(thrown instanceof NatterError) || thrown.code !== "not_found") return;
        const text = `You are no longer in “${isolate(titleOf(conv, conv.peer ?? ""))}”.`;
        tell(drafts.texts(conv.id).length > 0 ? { text: `${text} You had a draft there.`, place: { conv: conv.id } } : { text });
      });
    }
    before.current = convs;
  }, [convs]);
}

function Welcome({ first, onCreate }: { first: boolean; onCreate: () => void }) {
  return (
    <>
      <img src="icon.svg" alt="" width="56" height="56" />
      <h2>{first ? "Nobody to talk to yet" : "Pick a conversation"}</h2>
      <p class="hint">Anyone who opens this page under a name gets what was sent to that name.</p>
      <button class="primary" onClick={onCreate}>Start a conversation</button>
      <dl class="keys hint">
        <dt><kbd>Ctrl</kbd> <kbd>K</kbd></dt>
        <dd>Search</dd>
        <dt><kbd>Alt</kbd> <kbd>↑</kbd> <kbd>↓</kbd></dt>
        <dd>Switch conversation</dd>
        <dt><kbd>↑</kbd></dt>
        <dd>Edit your last message</dd>
        <dt><kbd>Shift</kbd> <kbd>Enter</kbd></dt>
        <dd>New line</dd>
      </dl>
    </>
  );
}
