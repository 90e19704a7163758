import { useState } from "preact/hooks";

import { Dialog, Field } from "./dialog.js";
import { go } from "./place.js";
import { useChat } from "./session.js";
import { namesIn, useTypoCheck } from "./typos.js";

const KINDS = [["dm", "Direct message"], ["group", "Group"]] as const;

export function CreateDialog({ onClose }: { onClose: () => void }) {
  const { client, me } = useChat();
  const [type, setType] = useState<"dm" | "group">("dm");
  const [name, setName] = useState("");
  const [people, setPeople] = useState("");
  const [key] = useState(() => crypto.randomUUID()); // One for the dialog, so that pressing again makes no second group.
  const checkTypos = useTypoCheck();
  const create = async () => {
    const members = namesIn(people);
    if (type === "dm" && members.length !== 1) throw new Error("a direct message is with one person. For more, choose Group");
    if (type === "dm" && members[0] === me) throw new Error("that is your own name");
    await checkTypos(members);
    const { id } = await client.createConversation(type === "dm" ? { type, members } : { type, members, name: name.trim(), client_msg_id: key });
    go({ conv: id });
  };
  return (
    <Dialog title="New conversation" action={type === "dm" ? "Start" : "Create group"} onSubmit={create} onClose={onClose}>
      <div class="choice" role="radiogroup" aria-label="Kind">
        {KINDS.map(([kind, label]) => (
          <label key={kind}>
            <input type="radio" name="kind" checked={type === kind} onChange={() => setType(kind)} />
            {label}
          </label>
        ))}
      </div>
      {type === "group" && <Field label="Group name" example="Launch" value={name} onInput={setName} />}
      <Field label={type === "dm" ? "Their name" : "Members, with commas between"} example={type === "dm" ? "ben" : "ben, cy"} value={people} onInput={setPeople} />
    </Dialog>
  );
}
