/** Each cluster's checkbox, size and most typical member. */
import type { Loaded } from "../../api/hooks";
import type { Run, Schemas } from "../../api/requests";
import type { Colour } from "../../colours";
import { clusterName, whole } from "../../format";
import { Key } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { pickTrajectory } from "../../parts/Picked";
import { Table } from "../../parts/Table";
import { Recluster } from "./Recluster";
import { useVisibility, withNoise } from "./visibility";

interface Props {
  run: Run;
  cut: Loaded<Schemas["Cut"]>;
  colourOf: (cluster: number) => Colour;
  /** Whether the cut is not the run's own, so that its clusters cannot be used yet. */
  unsaved?: boolean;
}

export function ClusterList({ run, cut, colourOf, unsaved }: Props) {
  const { shows, ticked, toggle, set } = useVisibility();
  const tools = [
    <button onClick={() => set([])}>All</button>,
    <button onClick={() => set(["all"])}>None</button>,
  ];
  return (
    <Panel title="Clusters" class="clusters fills" tools={tools}>
      <Table
        from={cut}
        class="dense"
        rows={cut.value && withNoise(cut.value)}
        columns={[
          {
            title: "Cluster",
            cell: ({ cluster }) => (
              <label>
                <input
                  type="checkbox"
                  aria-label={`Cluster ${cluster}`}
                  checked={shows(cluster)}
                  onChange={() => toggle(cluster)}
                />
                <Key colour={colourOf(cluster)}>
                  {cluster < 0 && run.kind === "apply" ? "novel" : clusterName(cluster)}
                </Key>
              </label>
            ),
          },
          { title: "Size", number: ({ size }) => whole(size) },
          {
            title: "Typical",
            meaning: "The member that is nearest to the cluster's mean",
            class: "spare",
            cell: ({ name, typical }) =>
              typical !== null && (
                <button
                  class="link"
                  title={name ? `${name}: ${typical}` : typical}
                  onClick={() => pickTrajectory(typical)}
                >
                  {name ?? typical}
                </button>
              ),
          },
        ]}
      />
      <footer>
        {cut.value && cut.value.count > cut.value.clusters.length && (
          <p class="quiet">
            These are the largest {whole(cut.value.clusters.length)} of {whole(cut.value.count)}.
          </p>
        )}
        <Recluster run={run} clusters={ticked(cut.value)} unsaved={unsaved} />
      </footer>
    </Panel>
  );
}
