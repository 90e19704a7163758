// Users need no registration, so the server takes a mistyped name for a new person. This catches the likely typos first.
import { useMemo, useRef } from "preact/hooks";

import type { Client } from "../src/index.js";
import { useChat } from "./session.js";
import { isolate } from "./words.js";

/** How many of the latest groups are asked for their members. */
const MAX_GROUPS = 10;

/** Reads names with commas between them. */
export function namesIn(text: string): string[] {
  return [...new Set(text.split(/[,،，]/).map((name) => name.trim()))].filter(Boolean);
}

/** Whether two names differ only in case and accents, and by one letter or one swap of two. */
function alike(one: string, other: string): boolean {
  const [a = [], b = []] = [one, other].map((name) => Array.from(name.normalize("NFKD").replace(/\p{M}|^@/gu, "").toLowerCase()));
  while (a.length > 0 && a[0] === b[0]) [a, b].forEach((rest) => rest.shift());
  while (a.length > 0 && a.at(-1) === b.at(-1)) [a, b].forEach((rest) => rest.pop());
  return Math.max(a.length, b.length) <= 1 || (a.length === 2 && a.join() === b.reverse().join());
}

function typoIn(name: string, known: readonly string[]): string | undefined {
  if (known.includes(name)) return undefined;
  const meant = known.find((other) => alike(name, other)) ?? /^@(.+)/.exec(name)?.[1];
  if (meant) return `You have not talked with “${isolate(name)}”. Did you mean “${isolate(meant)}”?`;
  return /[\s;]/.test(name) ? `Is “${isolate(name)}” one person? Several need commas between them.` : undefined;
}

async function acquaintances(client: Client): Promise<string[]> {
  const { conversations } = await client.call("listConversations", { limit: 200 });
  const groups = conversations.filter(({ type }) => type === "group" || type === "channel").slice(0, MAX_GROUPS);
  const pages = await Promise.all(groups.map(({ id }) => client.call("listMembers", { id, limit: 200 })));
  return [...conversations.flatMap(({ peer }) => peer ?? []), ...pages.flatMap(({ members }) => members.map(({ user }) => user))];
}

/** Returns a check that rejects a name which looks like a typo. It does so once, so that the user can insist. */
export function useTypoCheck(): (names: readonly string[]) => Promise<void> {
  const { client, me } = useChat();
  const known = useMemo(() => acquaintances(client).catch(() => []), []);
  const queried = useRef(new Set<string>()).current;
  return async (names) => {
    for (const name of names.filter((one) => !queried.has(one))) {
      const typo = typoIn(name, [...(await known), me]);
      queried.add(name);
      if (typo) throw new Error(`${typo} If it is right as it is, press the button again`);
    }
  };
}
