import { useState } from "preact/hooks";

import type { Conversation, List, Member } from "../src/index.js";
import { Dialog, Field } from "./dialog.js";
import { useLive } from "./hooks.js";
import { IconButton } from "./icons.js";
import { InviteLink } from "./invites.js";
import { Avatar, useName } from "./names.js";
import { useChat } from "./session.js";
import { namesIn, useTypoCheck } from "./typos.js";
import { count, isolate, presenceOf, reasonOf } from "./words.js";

/** From the lowest to the highest. */
const ROLES = ["member", "admin", "owner"] as const;

/** A group's members. An admin can add, invite and remove people, and an owner can give them roles. */
export function PeopleDialog({ conv, list, onClose }: { conv: Conversation; list: List<Member>; onClose: () => void }) {
  const { client } = useChat();
  const { items, has_more } = useLive(list);
  const [people, setPeople] = useState("");
  const [problem, setProblem] = useState("");
  const checkTypos = useTypoCheck();
  const admin = conv.role !== "member";
  const add = async () => {
    await checkTypos(namesIn(people));
    await client.call("addMembers", { id: conv.id, users: namesIn(people) });
  };
  return (
    <Dialog title={count(conv.member_count, "member")} action={admin ? "Add" : undefined} onSubmit={add} onClose={onClose}>
      <ul class="people">{items.map((member) => <Person key={member.user} conv={conv} member={member} onProblem={setProblem} />)}</ul>
      {has_more && <button type="button" class="more" onClick={() => void list.loadMore()}>More members</button>}
      {problem && <p class="problem" role="alert">{problem}</p>}
      {admin && <Field label="Add people, with commas between" example="dee, eli" value={people} onInput={setPeople} />}
      {admin && <InviteLink convId={conv.id} onProblem={setProblem} />}
    </Dialog>
  );
}

function Person({ conv, member: { user, role }, onProblem }: { conv: Conversation; member: Member; onProblem: (problem: string) => void }) {
  const { client, me, ask } = useChat();
  const presence = useLive(client.presence).get(user);
  const name = useName(user);
  const giveRole = (select: HTMLSelectElement) => {
    onProblem("");
    client.call("updateMember", { id: conv.id, user, role: ROLES[select.selectedIndex] }).catch((thrown: unknown) => {
      select.value = role;
      onProblem(reasonOf(thrown));
    });
  };
  const remove = () =>
    ask({ title: `Remove ${isolate(name)}?`, text: "They will no longer see this conversation.", action: "Remove", onYes: () => client.call("removeMember", { id: conv.id, user }) });
  return (
    <li class="line">
      <Avatar user={user} online={presence?.state === "online"} />
      <span class="grow stack">
        <bdi class="name">{name}</bdi>
        <small class="hint">{user === me ? "You" : presenceOf(presence)}</small>
      </span>
      {conv.role === "owner" ? (
        <select aria-label={`Role of ${name}`} value={role} onChange={(e) => giveRole(e.currentTarget)}>{ROLES.map((one) => <option key={one}>{one}</option>)}</select>
      ) : (
        role !== "member" && <small class="hint">{role}</small>
      )}
      {ROLES.indexOf(conv.role) > ROLES.indexOf(role) && <IconButton icon="trash" label={`Remove ${name}`} onClick={remove} />}
    </li>
  );
}
