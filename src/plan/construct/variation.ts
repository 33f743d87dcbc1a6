/** The order in which one try at a goal makes its choices. It is the same on every run. */
export class Variation {
  private seed: number;

  constructor(private readonly number: number) {
    this.seed = (number * 715_827_883) % 2_147_483_647;
  }

  /** Every other try gives the goal rows and parents of its own, which disturbs the others least. */
  get prefersNewRows(): boolean {
    return this.number % 2 === 1;
  }

  /** The rows that may be added one by one for new hits. Goals that undo each other would otherwise add them for ever. */
  get mostHitRows(): number {
    return 8 + 3 * (this.number >> 1);
  }

  /** The first two tries keep the order. The others move some items forward, and with no `bias` shuffle them. */
  order<Item>(items: readonly Item[], bias = 1): readonly Item[] {
    if (this.number < 2) return items;
    const weighed = items.map((item, at) => ({ item, weight: (bias * at + 1) * this.next() }));
    return weighed.sort((a, b) => a.weight - b.weight).map(({ item }) => item);
  }

  /** The minimal standard generator of Park and Miller. */
  private next(): number {
    this.seed = (this.seed * 48_271) % 2_147_483_647;
    return this.seed / 2_147_483_647;
  }
}
