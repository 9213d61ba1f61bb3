/** Applying a run to another dataset. */
import { useState } from "preact/hooks";
import { useDatasets } from "../../api/hooks";
import { can } from "../../api/methods";
import { path, type Run } from "../../api/requests";
import { counted } from "../../format";
import { Select } from "../../parts/controls";
import { FormDialog } from "../../parts/Dialog";
import { Entry } from "../../parts/Fields";
import { postAndOpen } from "../../parts/runs";

export function Apply({ run }: { run: Run }) {
  const [chosen, choose] = useState<string>();
  const datasets = useDatasets().value ?? [];
  const own = datasets.find(({ name }) => name === run.dataset);
  // Degrees and planar units cannot be compared.
  const fitting = datasets.filter(({ geographic }) => geographic === own?.geographic);
  const dataset = chosen ?? (fitting.find((one) => one !== own) ?? own)?.name;
  return (
    <FormDialog
      opener="Apply"
      title={`Apply ${run.name} to new data`}
      submit="Apply"
      does={() => postAndOpen(path`/runs/${run.name}/applications`, { dataset })}
    >
      <p>
        Each trajectory is{" "}
        {can(run.method, "clusters")
          ? "put in one of this run's clusters, or marked as novel"
          : "given one of this run's classes"}
        . The result is a new run, and {run.name} does not change.
      </p>
      <Entry title="Dataset" help="New data is loaded on the dashboard">
        <Select
          label="Dataset"
          value={dataset}
          onChange={choose}
          options={fitting.map(({ name, trajectories }) => [
            name,
            `${name} (${counted(trajectories, "trajectory")})`,
          ])}
        />
      </Entry>
    </FormDialog>
  );
}
