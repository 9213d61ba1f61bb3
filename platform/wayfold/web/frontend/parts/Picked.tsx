/** The panel of the picked or typed trajectory. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { setParameter, useParameter } from "../address";
import type { Loaded } from "../api/hooks";
import { Panel } from "./layout";
import { Awaiting } from "./states";

export const pickTrajectory = (name: string | null) => setParameter("trajectory", name);

interface Props<T> {
  loaded: Loaded<T>;
  show: (value: T) => ComponentChildren;
  /** What stands first, whether or not one is picked. */
  children?: ComponentChildren;
}

export function Picked<T>({ loaded, show, children }: Props<T>) {
  const [picked] = useParameter("trajectory");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => void (input.current!.value = picked ?? ""), [picked]);
  const finder = (
    <form class="row" onSubmit={(event) => (event.preventDefault(), pickTrajectory(input.current!.value))}>
      <input aria-label="Trajectory id" placeholder="id" size={12} ref={input} />
      <button>Find</button>
    </form>
  );
  return (
    <Panel title="Trajectory" class="trajectory" tools={finder}>
      {children}
      {picked === null ? (
        <p class="quiet">Click one on the map, or type its id.</p>
      ) : loaded.value ? (
        show(loaded.value)
      ) : (
        <Awaiting for={[loaded]} />
      )}
    </Panel>
  );
}
