/** The view's state lives in the page's address, so that a link reproduces it. */
import { useEffect, useMemo, useState } from "preact/hooks";

const parameters = new URLSearchParams(location.search);
const changes = new EventTarget();
let pending = 0;

function write(): void {
  const query = parameters.toString().replaceAll("%2C", ",");
  history.replaceState(null, "", location.pathname + (query && `?${query}`));
}

/** The cookie now holds the login, and a copied link must not. */
export function dropToken(): void {
  parameters.delete("token");
  write();
}

/** Go to another page, so that Back returns to the view as it is now. */
export function leaveFor(url: string): void {
  write();
  location.assign(url);
}

export function setParameter(name: string, value: string | number | null): void {
  if (value === null || value === "") parameters.delete(name);
  else parameters.set(name, String(value));
  changes.dispatchEvent(new Event(name));
  clearTimeout(pending);
  pending = window.setTimeout(write, 100); // Browsers limit how often the address may change.
}

export function useParameter(name: string): [string | null, (value: string | number | null) => void] {
  const [, redraw] = useState(0);
  useEffect(() => {
    const listener = () => redraw((count) => count + 1);
    changes.addEventListener(name, listener);
    listener();
    return () => changes.removeEventListener(name, listener);
  }, [name]);
  return [parameters.get(name), (value) => setParameter(name, value)];
}

export function useNumber(name: string): [number | null, (value: number | null) => void] {
  const [text, set] = useParameter(name);
  return [text === null || Number.isNaN(Number(text)) ? null : Number(text), set];
}

export function useList(name: string): [string[], (values: (string | number)[]) => void] {
  const [text, set] = useParameter(name);
  return [text ? text.split(",") : [], (values) => set(values.join(","))];
}

/** A camera or a box. It is null unless it has at least `count` numbers and nothing else. */
export function useNumbers(
  name: string,
  count: number,
): [number[] | null, (values: number[] | null) => void] {
  const [texts, set] = useList(name);
  const values = useMemo(() => texts.map(Number), [texts.join()]);
  return [
    values.length >= count && values.every(Number.isFinite) ? values : null,
    (to) => set(to?.map((value) => +value.toPrecision(10)) ?? []),
  ];
}

export function useFlag(name: string): [boolean, () => void] {
  const [text, set] = useParameter(name);
  return [!!text, () => set(text ? null : 1)];
}

/** Forget all of the view but these parameters. */
export function keepOnly(...names: string[]): void {
  for (const name of [...parameters.keys()]) if (!names.includes(name)) setParameter(name, null);
}

export function toggled<T>(values: T[], value: T): T[] {
  return values.includes(value) ? values.filter((other) => other !== value) : [...values, value];
}
