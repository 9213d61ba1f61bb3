/** Progressive clustering: running any method on the members of the ticked clusters. */
import { useState } from "preact/hooks";
import { leaveFor } from "../../address";
import { METHODS } from "../../api/methods";
import { path, post, type Run, withQuery } from "../../api/requests";
import { clusterName, counted } from "../../format";
import { FormDialog } from "../../parts/Dialog";
import { Fields, MethodChoice, sweepOf, type Values } from "../../parts/Fields";

export function Recluster({ run, clusters, unsaved }: { run: Run; clusters: number[]; unsaved?: boolean }) {
  const [method, setMethod] = useState(run.method);
  const [values, setValues] = useState<Values>({});
  const { parameters, trials } = sweepOf(values);
  async function queue() {
    const runs = await post<Run[]>(path`/runs/${run.name}/children`, { clusters, method, parameters });
    leaveFor(runs.length > 1 ? withQuery("/runs", { dataset: run.dataset }) : path`/runs/${runs[0].name}`);
  }
  return (
    <FormDialog
      opener="Cluster the ticked again"
      button={{
        disabled: unsaved || !clusters.length || run.kind === "preview",
        title: unsaved ? "Save this cut first" : "Run any method on the members of the ticked clusters",
      }}
      title={`Cluster part of ${run.name} again`}
      submit={`Queue ${counted(trials, "trial")}`}
      does={queue}
    >
      <p>On the members of: {clusters.map(clusterName).join(", ")}.</p>
      <MethodChoice value={method} onChange={(name) => (setMethod(name), setValues({}))} />
      <Fields fields={Object.entries(METHODS[method].properties)} values={values} onChange={setValues} />
    </FormDialog>
  );
}
