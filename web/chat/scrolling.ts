import type { MessageWindow } from "../src/index.js";

const NEAR_END_PX = 40;
const LOAD_AHEAD_PX = 400;
/** A message is on screen once its last line is. */
const LINE_PX = 28;
/** How much is left above the "New messages" line. */
const LEAD_PX = 80;
/** How long a new message is on screen before later ones may push it off. */
const GLANCE_MS = 1000;

/** Where to scroll to: a message, the "New messages" line that is before one, or the end. */
export type Target = { to: "message" | "line"; seq: number } | { to: "end"; seq?: undefined };

/** What is on screen. */
export interface View {
  seqs: readonly number[];
  atEnd: boolean;
}

/** Who is looking. */
interface Reader {
  me: string;
  readSeq: number;
  /** Whether the tab is on screen. */
  visible: boolean;
}

/**
 * Scrolls one list of messages. At the end it follows new ones, unless that would carry one past before it could be read.
 * Elsewhere it keeps its place whatever changes above.
 * It loads more as either edge comes near, and loads the page of a target that isn't there.
 */
export class Scrolling {
  #following = true;
  #lastTop = 0;
  /** A message on screen, and its distance from the top of the timeline. */
  #anchor: { element: HTMLElement; top: number } | undefined;
  #target: Target | undefined;
  #jumped = false;
  /** Messages after this one are arrivals. It is infinite until the server's list is there. */
  #newest = Infinity;
  /** Other people's arrivals that must stay on screen, each with the time at which it first showed. */
  #fresh: { seq: number; since?: number }[] = [];

  constructor(
    private readonly list: MessageWindow,
    private readonly onMissing: () => void,
    /** Gets the message at which following has stopped. */
    private readonly onBehind: (seq: number) => void,
  ) {}

  /** Takes effect at the next `settle`. */
  seek(target: Target): void {
    [this.#target, this.#jumped] = [target, false];
  }

  /** Puts the scroller where it belongs. Call it after each change of content, size or position. It returns nothing while it is hidden. */
  settle(scroller: HTMLElement, reader: Reader): View | undefined {
    const { has_more, has_newer, loading, cached } = this.list.current;
    const left = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
    if (scroller.scrollTop < this.#lastTop && left() > NEAR_END_PX) this.#following = false;
    const covered = getComputedStyle(scroller).visibility === "hidden";
    this.#noteArrivals({ ...reader, visible: reader.visible && !covered });
    if (this.#target && !loading) this.#approach(scroller, this.#target);
    if (this.#following) this.#follow(scroller);
    else if (this.#anchor?.element.isConnected && this.#anchor.element.offsetTop !== this.#anchor.top) scroller.scrollTop += this.#anchor.element.offsetTop - this.#anchor.top;

    const shown = onScreen(scroller);
    this.#following = left() <= NEAR_END_PX && !has_newer;
    this.#lastTop = scroller.scrollTop;
    this.#anchor = shown[0] && { element: shown[0], top: shown[0].offsetTop };
    if (this.#target || covered) return undefined;
    if (has_more && !cached && scroller.scrollTop < LOAD_AHEAD_PX) void this.list.loadMore();
    if (has_newer && left() < LOAD_AHEAD_PX) void this.list.loadNewer();
    return { seqs: shown.map(seqOf), atEnd: this.#following };
  }

  #noteArrivals({ me, readSeq, visible }: Reader): void {
    const { items, loading, cached } = this.list.current;
    const now = performance.now();
    const arrivals = items.filter(({ seq, sender }) => seq > this.#newest && sender !== me).map(({ seq }) => ({ seq, since: undefined }));
    const waiting = [...this.#fresh, ...arrivals].filter(({ seq, since }) => (since === undefined ? seq > readSeq : now - since < GLANCE_MS));
    this.#fresh = this.#following && !this.#target ? waiting.map(({ seq, since }) => ({ seq, since: since ?? (visible ? now : undefined) })) : [];
    this.#newest = loading || cached ? Infinity : (items.at(-1)?.seq ?? 0);
  }

  #follow(scroller: HTMLElement): void {
    const [first] = this.#fresh;
    const element = first && scroller.querySelector<HTMLElement>(`[data-seq="${first.seq}"]`);
    const limit = element ? Math.max(0, element.offsetTop - LEAD_PX) : Infinity;
    const behind = first && scroller.scrollHeight - scroller.clientHeight - limit > NEAR_END_PX;
    scroller.scrollTop = behind ? limit : scroller.scrollHeight;
    if (behind) this.onBehind(first.seq);
  }

  #approach(scroller: HTMLElement, { to, seq }: Target): void {
    const { items, has_more, has_newer, cached } = this.list.current;
    const [first, last] = [items[0]?.seq ?? 0, items.at(-1)?.seq ?? 0];
    if (to === "end" ? has_newer : (has_more && seq < first) || ((has_newer || cached) && seq > last)) {
      if (!this.#jumped) this.list.jump(seq);
      this.#jumped = true;
      return;
    }
    const element = to === "line" ? scroller.querySelector<HTMLElement>(".new") : messagesIn(scroller).find((one) => seqOf(one) >= (seq ?? Infinity));
    if (to === "message" && (!element || seqOf(element) !== seq)) this.onMissing();
    if (element) scroller.scrollTop = element.offsetTop - (to === "line" ? LEAD_PX : Math.max(0, scroller.clientHeight - element.offsetHeight) / 2);
    [this.#target, this.#anchor, this.#following] = [undefined, undefined, !element];
  }
}

function messagesIn(scroller: HTMLElement): HTMLElement[] {
  return Array.from(scroller.querySelectorAll<HTMLElement>("[data-seq]"));
}

function seqOf(element: HTMLElement): number {
  return Number(element.dataset.seq);
}

/** Finds them by halving, since measuring each would cost more the more are loaded. */
function onScreen(scroller: HTMLElement): HTMLElement[] {
  const all = scroller.getElementsByClassName("message") as HTMLCollectionOf<HTMLElement>;
  const countEndingAbove = (y: number) => {
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { offsetTop = 0, offsetHeight = 0 } = all[middle] ?? {};
      [low, high] = offsetTop + offsetHeight < y ? [middle + 1, high] : [low, middle];
    }
    return low;
  };
  const [from, to] = [countEndingAbove(scroller.scrollTop + LINE_PX), countEndingAbove(scroller.scrollTop + scroller.clientHeight + LINE_PX / 4)];
  return Array.from({ length: to - from }, (_, i) => all[from + i]).filter((element): element is HTMLElement => !!element?.dataset.seq);
}
