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

  /** The value that is cached, if one was made. */
  async peek(): Promise<Item | undefined> {
    return this.held?.item.catch(() => undefined);
  }

  async clear(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    // A failure to make it was reported to whoever asked for it.
    await held?.item.then(this.dispose, () => undefined);
  }
}
