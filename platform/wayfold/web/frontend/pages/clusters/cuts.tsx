/** Trying another cut of a run, which stores nothing, and saving it as a run. */
import { setParameter } from "../../address";
import { path, type Run } from "../../api/requests";
import { Action } from "../../parts/Action";
import { postAndOpen } from "../../parts/runs";

/** `name` is the parameter that the cut sets, and null is the run's own. */
export function tryCut(name: string, value: number | null): void {
  setParameter(name, value);
  setParameter("hide", null); // The clusters are numbered anew.
}

export const SaveCut = ({ run, name, value }: { run: Run; name: string; value: number | null }) => (
  <>
    <button disabled={value === null} onClick={() => tryCut(name, null)}>
      Reset
    </button>
    <Action
      class="primary"
      disabled={value === null}
      does={() => postAndOpen(path`/runs/${run.name}/cuts`, { [name]: value })}
    >
      Save cut
    </Action>
  </>
);
