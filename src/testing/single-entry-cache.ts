/** Caches one costly value, and disposes of it when it is asked for with other inputs. */
export class SingleEntryCache<Item> {
  private held: { readonly from: readonly unknown[]; readonly item: Promise<Item> } | undefined;

  constructor(private readonly dispose: (item: Item) => unknown = () => undefined) {}

  async get(from: readonly unknown[], make: () => Promise<Item>): Promise<Item> {
    if (this.held?.from.every((each, at) => each === from[at])) return this.held.item;
    await this.clear();
    this.held = { from, item: make() };
    return this.held.item;
  }

  async clear(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    // A failure to make it was reported to whoever asked for it.
    await held?.item.then(this.dispose, () => undefined);
  }
}
