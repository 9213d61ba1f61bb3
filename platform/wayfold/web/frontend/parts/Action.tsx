/** A button that changes something. Only those whose role allows the change see it. */
import type { ComponentProps } from "preact";
import { useAction } from "../api/hooks";
import { may, type Role } from "../api/roles";
import { Problem } from "./states";

interface Props extends Pick<
  ComponentProps<"button">,
  "class" | "title" | "disabled" | "aria-label" | "children"
> {
  does: () => Promise<unknown>;
  needs?: Role;
  /** A question to ask first. */
  confirm?: string;
}

export function Action({ does, needs = "analyst", confirm: question, ...button }: Props) {
  const { act, busy, error, dismiss } = useAction();
  if (!may(needs)) return null;
  // It is not disabled while it is busy, as it would lose the focus.
  const press = () => !busy && (!question || confirm(question)) && act(does);
  return (
    <>
      <button {...button} aria-busy={busy} onClick={press} />
      {error && (
        <div class="refusal">
          <Problem error={error} />
          <button onClick={dismiss}>Dismiss</button>
        </div>
      )}
    </>
  );
}
