import type { Http } from "./http.js";
import type { Life } from "./life.js";
import { type Live, Value } from "./live.js";
import type { Profile } from "./protocol.js";
import type { Store } from "./store.js";
import { Alarm } from "./wait.js";
import { MAX_LIST, withQuery } from "./wire.js";

/** No frame tells of a change, so a profile is asked for again once it is this old. */
const FRESH_MS = 5 * 60_000;
const MAX_PROFILES = 2000;
const STORED_PROFILES = 500;
/** With the longest ids, a URL then stays within what common proxies allow. */
const MAX_QUERY_CHARS = 6000;

/** The profiles that have been asked for, the most recently used last. Those asked for together share a request. */
export class Profiles {
  readonly #known = new Map<string, { value: Value<Profile | undefined>; askedAt: number }>();
  readonly #due = new Set<string>();
  readonly #soon: Alarm;
  readonly #stored: Promise<Map<string, Profile>>;

  constructor(
    private readonly http: Http,
    private readonly store: Store,
    private readonly life: Life,
  ) {
    this.#soon = new Alarm(life, () => void this.#ask());
    this.#stored = store.read<Profile[]>("profiles").then((all = []) => new Map(all.map((profile) => [profile.id, profile])));
  }

  get(id: string): Live<Profile | undefined> {
    const entry = this.#known.get(id) ?? { value: new Value<Profile | undefined>(undefined), askedAt: 0 };
    this.#known.delete(id);
    this.#known.set(id, entry);
    if (this.#known.size > MAX_PROFILES) this.#known.delete(this.#known.keys().next().value ?? "");
    if (Date.now() - entry.askedAt > FRESH_MS && /^[^\p{Cc}]{1,255}$/u.test(id)) {
      entry.askedAt = Date.now();
      this.#due.add(id);
      this.#soon.set(0);
    }
    return entry.value;
  }

  async #ask(): Promise<void> {
    const due = [...this.#due];
    this.#due.clear();
    const stored = await this.#stored;
    for (const id of due) if (stored.has(id) && !this.#known.get(id)?.value.current) this.#known.get(id)?.value.set(stored.get(id));
    while (due.length > 0) {
      let chars = 0;
      const id = due.splice(0, due.filter((one, i) => i < MAX_LIST && (chars += withQuery("", { id: one }).length) <= MAX_QUERY_CHARS).length);
      const answer = await this.http.get<{ users: Profile[] }>(withQuery("/v1/users", { id }), this.life).catch(() => undefined);
      for (const one of answer ? id : []) {
        const profile = answer?.users.find((user) => user.id === one);
        stored.delete(one);
        if (profile) stored.set(one, profile);
        if (JSON.stringify(profile) !== JSON.stringify(this.#known.get(one)?.value.current)) this.#known.get(one)?.value.set(profile);
      }
    }
    for (const id of [...stored.keys()].slice(0, -STORED_PROFILES)) stored.delete(id);
    void this.store.write("profiles", [...stored.values()]);
  }
}
