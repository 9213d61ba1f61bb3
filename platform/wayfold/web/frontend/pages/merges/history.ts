/** A run's merge history. Leaves are nodes 0 to n - 1, and step s makes node n + s - 1. */
export interface History {
  leaves: number;
  forced: number[];
  children: Int32Array;
  /** The trajectories under each step's node. */
  sizes: Int32Array;
  /** In a summarised run only: the trajectories in each leaf, and the leaf of each row of the map. */
  leafSizes: Int32Array;
  shown: Int32Array;
  losses: Float32Array;
  retained: Float32Array;
}

export const mergedAt = ({ children }: History, step: number) => [
  children[2 * step - 2],
  children[2 * step - 1],
];
export const stepThatMade = (history: History, node: number) => node - history.leaves + 1;
export const sizeOf = ({ leaves, sizes, leafSizes }: History, node: number) =>
  node < leaves ? (leafSizes[node] ?? 1) : sizes[node - leaves];
export const retainedAt = ({ leaves, retained }: History, count: number) => retained[leaves - count - 1] ?? 1;

/** For each leaf, the place in `nodes` of the one that holds it, or -1. */
export function holders(history: History, nodes: number[]): Int8Array {
  const found = new Int8Array(history.leaves).fill(-1);
  nodes.forEach((top, place) => {
    const open = top >= 0 && top < 2 * history.leaves - 1 ? [top] : [];
    for (let node; (node = open.pop()) !== undefined;) {
      if (node < history.leaves) found[node] = place;
      else open.push(...mergedAt(history, stepThatMade(history, node)));
    }
  });
  return found;
}
