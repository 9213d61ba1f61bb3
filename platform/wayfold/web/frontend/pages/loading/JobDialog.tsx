/** The frame that loading and preparing share: options beside a preview, and a name to store under. */
import type { ComponentChildren } from "preact";
import { Dialog } from "../../parts/Dialog";
import { Problem, State, type Work } from "../../parts/states";

interface Props {
  title: string;
  /** What is under way, if anything. */
  work?: Work;
  error?: string | null;
  name: string;
  onName: (name: string) => void;
  /** Further controls beside the name. */
  naming?: ComponentChildren;
  action: string;
  ready: boolean;
  onSubmit: () => void;
  onClose: () => void;
  children: ComponentChildren;
}

export function JobDialog(props: Props) {
  const proceed = (
    <button class="primary" disabled={!props.ready || !props.name.trim()} onClick={props.onSubmit}>
      {props.action}
    </button>
  );
  const footing = (
    <>
      <Problem error={props.error} />
      <label>
        Name
        <input value={props.name} onInput={(event) => props.onName(event.currentTarget.value)} />
      </label>
      {props.naming}
    </>
  );
  return (
    <Dialog
      title={props.title}
      class="wide"
      tools={props.work && <State work={props.work} />}
      footing={footing}
      proceed={proceed}
      onClose={props.onClose}
    >
      <div class="job-parts">{props.children}</div>
    </Dialog>
  );
}
