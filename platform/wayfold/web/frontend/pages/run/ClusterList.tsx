/** Each cluster's checkbox, size and most typical member. */
import { setParameter, toggled, useList } from "../../address";
import type { Loaded } from "../../api/hooks";
import type { Run, Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { whole } from "../../format";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";
import { Recluster } from "./Recluster";

/** `hide=2,5` hides two clusters, and `hide=all,2,5` hides all but those two. */
export function useVisibility() {
  const [listed, set] = useList("hide");
  const marked = new Set(listed);
  return {
    key: listed.join(),
    shows: (cluster: number) => marked.has("all") === marked.has(String(cluster)),
    toggle: (cluster: number) => set(toggled(listed, String(cluster))),
    set,
  };
}

interface Props {
  run: Run;
  cut: Loaded<Schemas["Cut"]>;
  colours?: number[];
  /** Whether the cut is not the run's own, so that its clusters cannot be used yet. */
  unsaved?: boolean;
}

export function ClusterList({ run, cut, colours, unsaved }: Props) {
  const { shows, toggle, set } = useVisibility();
  const noise = cut.value?.noise ? [{ cluster: -1, name: null, size: cut.value.noise, typical: null }] : [];
  const rows = [...(cut.value?.clusters ?? []), ...noise];
  const ticked = rows.filter(({ cluster, size }) => size && shows(cluster)).map(({ cluster }) => cluster);
  return (
    <section class="panel clusters">
      <header>
        <h2>Clusters</h2>
        <button onClick={() => set([])}>All</button>
        <button onClick={() => set(["all"])}>None</button>
      </header>
      {!cut.value ? (
        <Awaiting for={[cut]} />
      ) : (
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Cluster</th>
                <th class="number">Size</th>
                <th title="The member that is nearest to the cluster's mean">Typical</th>
              </tr>
            </thead>
            <tbody>
              {rows.map(({ cluster, name, size, typical }) => (
                <tr>
                  <td>
                    <label>
                      <input
                        type="checkbox"
                        aria-label={`Cluster ${cluster}`}
                        checked={shows(cluster)}
                        onChange={() => toggle(cluster)}
                      />
                      <Swatch colour={clusterColour(colours?.[cluster])} />{" "}
                      {cluster < 0 ? (run.kind === "apply" ? "novel" : "noise") : cluster}
                    </label>
                  </td>
                  <td class="number">{whole(size)}</td>
                  <td>
                    {typical !== null && (
                      <button
                        class="link"
                        title={name ? `${name}: ${typical}` : typical}
                        onClick={() => setParameter("trajectory", typical)}
                      >
                        {name ?? typical}
                      </button>
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {cut.value.count > cut.value.clusters.length && (
            <p class="quiet">
              These are the largest {whole(cut.value.clusters.length)} of {whole(cut.value.count)}.
            </p>
          )}
        </div>
      )}
      <Recluster run={run} clusters={ticked} unsaved={unsaved} />
    </section>
  );
}
