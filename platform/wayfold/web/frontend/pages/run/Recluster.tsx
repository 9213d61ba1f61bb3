/** Progressive clustering: running any method on the members of the ticked clusters. */
import { useState } from "preact/hooks";
import { leaveFor } from "../../address";
import { useAction } from "../../api/hooks";
import { METHODS } from "../../api/methods";
import { path, post, type Run, withQuery } from "../../api/requests";
import { counted } from "../../format";
import { Dialog } from "../../parts/Dialog";
import { Problem } from "../../parts/states";
import { Fields, MethodChoice, sweepOf, type Values } from "../dashboard/Fields";

export function Recluster({ run, clusters, unsaved }: { run: Run; clusters: number[]; unsaved?: boolean }) {
  const [open, setOpen] = useState(false);
  const [method, setMethod] = useState(run.method);
  const [values, setValues] = useState<Values>({});
  const { act, busy, error } = useAction();
  const { parameters, trials } = sweepOf(values);
  const queue = () =>
    act(async () => {
      const runs = await post<Run[]>(path`/runs/${run.name}/children`, { clusters, method, parameters });
      leaveFor(runs.length > 1 ? withQuery("/runs", { dataset: run.dataset }) : path`/runs/${runs[0].name}`);
    });
  return (
    <>
      <button
        class="again"
        disabled={unsaved || !clusters.length || run.kind === "preview"}
        title={unsaved ? "Save this cut first" : "Run any method on the members of the ticked clusters"}
        onClick={() => setOpen(true)}
      >
        Cluster the ticked again…
      </button>
      {open && (
        <Dialog title={`Cluster part of ${run.name} again`} onClose={() => setOpen(false)}>
          <p>On the members of: {clusters.map((one) => (one < 0 ? "noise" : one)).join(", ")}.</p>
          <MethodChoice value={method} onChange={(name) => (setMethod(name), setValues({}))} />
          <Fields
            fields={Object.entries(METHODS[method].properties)}
            values={values}
            onChange={(name, to) => setValues({ ...values, [name]: to })}
          />
          <Problem error={error} />
          <button class="primary" disabled={busy} onClick={queue}>
            Queue {counted(trials, "trial")}
          </button>
        </Dialog>
      )}
    </>
  );
}
