interface Visit<Node> {
  readonly node: Node;
  readonly index: number;
  readonly next: Iterator<Node>;
  low: number;
}

/**
 * Tarjan's algorithm: each component comes after those that it points to. It is iterative, since a chain of
 * rows can be a million long.
 */
export function stronglyConnectedComponents<Node>(
  nodes: Iterable<Node>,
  successors: (node: Node) => Iterable<Node>,
): Node[][] {
  const components: Node[][] = [];
  const indexes = new Map<Node, number>();
  const open: Node[] = [];
  const path: Visit<Node>[] = [];
  const enter = (node: Node): void => {
    const index = open.push(node) - 1;
    indexes.set(node, index);
    path.push({ node, index, low: index, next: successors(node)[Symbol.iterator]() });
  };

  for (const start of nodes) {
    if (!indexes.has(start)) enter(start);
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      const step = visit.next.next();
      if (!step.done) {
        const seen = indexes.get(step.value);
        if (seen === undefined) enter(step.value);
        else visit.low = Math.min(visit.low, seen);
        continue;
      }
      path.pop();
      const caller = path.at(-1);
      if (caller) caller.low = Math.min(caller.low, visit.low);
      if (visit.low < visit.index) continue;
      const component = open.splice(visit.index);
      for (const node of component) indexes.set(node, Infinity);
      components.push(component);
    }
  }
  return components;
}
