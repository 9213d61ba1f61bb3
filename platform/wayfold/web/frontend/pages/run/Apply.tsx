/** Applying a run to another dataset. */
import { useState } from "preact/hooks";
import { leaveFor } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { type Dataset, path, post, type Run } from "../../api/requests";
import { Dialog } from "../../parts/Dialog";
import { Problem } from "../../parts/states";

export function Apply({ run }: { run: Run }) {
  const [open, setOpen] = useState(false);
  const [chosen, choose] = useState<string>();
  const datasets = useApi<Dataset[]>(open ? "/datasets" : null).value?.toSorted((a, b) => b.id - a.id);
  const { act, busy, error } = useAction();
  const dataset = chosen ?? datasets?.[0].name;
  const queue = () =>
    act(async () => {
      const applied = await post<Run>(path`/runs/${run.name}/applications`, { dataset });
      leaveFor(path`/runs/${applied.name}`);
    });
  return (
    <>
      <button onClick={() => setOpen(true)}>Apply…</button>
      {open && (
        <Dialog title={`Apply ${run.name} to new data`} onClose={() => setOpen(false)}>
          <p>Each trajectory is judged by what this run found. The run itself does not change.</p>
          <select
            aria-label="Dataset"
            value={dataset}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {datasets?.map(({ name }) => (
              <option value={name}>{name}</option>
            ))}
          </select>
          <Problem error={error} />
          <button class="primary" disabled={!dataset || busy} onClick={queue}>
            Apply
          </button>
        </Dialog>
      )}
    </>
  );
}
