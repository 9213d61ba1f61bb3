/** A classifier's features by importance. One that has a shape can be picked out on the map. */
import { useNumber } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour, css, SLATE } from "../../colours";
import { percent, whole } from "../../format";

const MOST_ROWS = 300;

export function Features({ report }: { report: Schemas["ClassifierReport"] }) {
  const [chosen, choose] = useNumber("feature");
  const { features, classes } = report;
  return (
    <section class="panel class-features">
      <h2>Features by importance</h2>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th>Feature</th>
              <th title="The class that it is typical of">Class</th>
              <th
                colSpan={2}
                class="number"
                title="Its share of all contributions to the training trajectories' answers"
              >
                Importance
              </th>
            </tr>
          </thead>
          <tbody>
            {features
              .slice(0, MOST_ROWS)
              .map(({ feature, name, label, importance, trajectories, purity }) => (
                <tr aria-selected={feature === chosen}>
                  <td class="feature-text">
                    {label === null ? (
                      name
                    ) : (
                      <button
                        class="link"
                        title={`${name}: ${whole(trajectories!)} training trajectories, ${percent(purity ?? 0, 0)} of them ${label}`}
                        onClick={() => choose(feature === chosen ? null : feature)}
                      >
                        {name}
                      </button>
                    )}
                  </td>
                  <td class="feature-text" title={label ?? undefined}>
                    {label}
                  </td>
                  <td class="bar">
                    <i
                      style={{
                        width: percent(importance / (features[0].importance || 1)),
                        background: css(label === null ? SLATE : clusterColour(classes.indexOf(label))),
                      }}
                    />
                  </td>
                  <td class="number">{percent(importance)}</td>
                </tr>
              ))}
          </tbody>
        </table>
        {!features.length && <p class="quiet">No region or route is typical of one class.</p>}
        {features.length > MOST_ROWS && (
          <p class="quiet">The view class_features has all {whole(features.length)}.</p>
        )}
      </div>
    </section>
  );
}
