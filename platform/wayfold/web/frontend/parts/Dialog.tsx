/** Modal dialogs. */
import type { ComponentChildren, ComponentProps } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../api/hooks";
import { may } from "../api/roles";
import { Problem } from "./states";

interface Props {
  title: string;
  onClose: () => void;
  /** What stands after the title, and before the buttons. */
  tools?: ComponentChildren;
  footing?: ComponentChildren;
  /** The words of the button that closes it, and the button that goes on. */
  dismiss?: string;
  proceed?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

/** It is open for as long as it is rendered. */
export function Dialog({
  title,
  onClose,
  tools,
  footing,
  dismiss = "Cancel",
  proceed,
  children,
  ...props
}: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog class={props.class} ref={dialog} onClose={() => onClose()} aria-label={title}>
      <header class="row">
        <h2>{title}</h2>
        {tools}
      </header>
      <div class="scrolls">{children}</div>
      <footer class="row">
        {footing}
        <button onClick={() => dialog.current!.close()}>{dismiss}</button>
        {proceed}
      </footer>
    </dialog>
  );
}

interface FormProps {
  /** The words of the button that opens it, and that button's other properties. */
  opener: string;
  button?: Pick<ComponentProps<"button">, "class" | "title" | "disabled">;
  title: string;
  submit: string;
  does: () => Promise<unknown>;
  children: ComponentChildren;
}

/** A button that opens a form, which makes a change. As with `Action`, viewers do not see it. */
export function FormDialog({ opener, button, title, submit, does, children }: FormProps) {
  const [open, setOpen] = useState(false);
  const { act, busy, error, dismiss } = useAction();
  if (!may("analyst")) return null;
  const close = () => (setOpen(false), dismiss());
  return (
    <>
      <button {...button} onClick={() => setOpen(true)}>
        {opener}…
      </button>
      {open && (
        <Dialog
          title={title}
          onClose={close}
          footing={<Problem error={error} />}
          proceed={
            <button class="primary" form="asked" disabled={busy}>
              {submit}
            </button>
          }
        >
          <form
            id="asked"
            class="stack"
            onSubmit={(event) => (event.preventDefault(), act(() => does().then(close)))}
          >
            {children}
          </form>
        </Dialog>
      )}
    </>
  );
}
