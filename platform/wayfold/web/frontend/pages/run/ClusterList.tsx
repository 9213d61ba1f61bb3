/** Each cluster's checkbox, size and most typical member. */
import { setParameter, toggled, useList } from "../../address";
import type { Loaded } from "../../api/hooks";
import type { Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { whole } from "../../format";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";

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

export function ClusterList({ cut, colours }: { cut: Loaded<Schemas["Cut"]>; colours?: number[] }) {
  const { shows, toggle, set } = useVisibility();
  const noise = cut.value?.noise ? [{ cluster: -1, size: cut.value.noise, typical: null }] : [];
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
                <th title="The member whose density is nearest to the cluster's mean">Typical</th>
              </tr>
            </thead>
            <tbody>
              {[...cut.value.clusters, ...noise].map(({ cluster, size, typical }) => (
                <tr>
                  <td>
                    <label>
                      <input
                        type="checkbox"
                        aria-label={`Cluster ${cluster}`}
                        checked={shows(cluster)}
                        onChange={() => toggle(cluster)}
                      />
                      <Swatch colour={clusterColour(colours?.[cluster])} /> {cluster < 0 ? "noise" : cluster}
                    </label>
                  </td>
                  <td class="number">{whole(size)}</td>
                  <td>
                    {typical !== null && (
                      <button
                        class="link"
                        title={typical}
                        onClick={() => setParameter("trajectory", typical)}
                      >
                        {typical}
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
    </section>
  );
}
