import { entry } from '../../model/memo';
import { NAME_BYTES } from '../suggest';
import type { Token } from './tokens';

/** PostgreSQL's parser cuts long names short. This gives it placeholders, and puts the names back in its tree. */
export class LongNames {
  readonly shortened: readonly Token[];
  private readonly names = new Map<string, string>();

  constructor(tokens: readonly Token[]) {
    const taken = new Set(tokens.map(({ text }) => text));
    const placeholders = new Map<string, string>();
    let count = 0;
    const placeholderFor = (name: string): string => {
      while (taken.has(`long name ${++count}`));
      this.names.set(`long name ${count}`, name);
      return `long name ${count}`;
    };
    this.shortened = tokens.map((token) => {
      const { kind, text } = token;
      const isLong = (kind === 'word' || kind === 'quoted') && Buffer.byteLength(text) > NAME_BYTES;
      return isLong ? { kind: 'quoted', text: entry(placeholders, text, () => placeholderFor(text)) } : token;
    });
  }

  restore<Tree>(tree: Tree): Tree {
    if (this.names.size === 0) return tree;
    return JSON.parse(JSON.stringify(tree), (_key, value: unknown) =>
      typeof value === 'string' ? (this.names.get(value) ?? value) : value,
    ) as Tree;
  }
}
