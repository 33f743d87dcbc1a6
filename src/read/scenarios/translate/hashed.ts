import { isBytes } from '../../../model/bytes';
import type { Field, Plain } from '../../../model/domain';
import { fieldFault } from '../../../model/evaluate/fields';
import { memo } from '../../../model/memo';
import { fromPlain, toPlain } from '../../../model/plain';
import type { Column } from '../../../model/schema';
import type { MappedColumn } from '../../entities';
import { plainToStored, storedToPlain } from '../../entities/conversion';
import { fixedValue } from '../../entities/fillable';
import { attempt } from '../../entities/findings';

/** How many values an input may choose from. A case seldom needs more than a few that differ. */
const ORIGINALS = 32;

/**
 * Whether the column's transformer stores a text the same way every time, and does not load a text that finds the
 * row again. Lower-casing cannot be undone either, but what it loads still finds the row.
 */
export const isHashed: (mapped: MappedColumn) => boolean = memo((mapped) => {
  const { domain, oneOf } = mapped.column;
  if (!mapped.metadata?.transformer || oneOf || !(domain.kind === 'string' || isBytes(domain))) return false;
  const store = (property: unknown): Plain | undefined => attempt(() => mapped.toPlain(property));
  const stored = store('one');
  if (typeof stored !== 'string' || stored !== store('one') || stored === store('two')) return false;
  if (stored === storedToPlain('one', domain)) return false;
  const loaded = attempt(() => mapped.toProperty(stored));
  return typeof loaded === 'string' ? store(loaded) !== stored : ArrayBuffer.isView(loaded);
});

/**
 * Values of an input, by what a column's transformer stores for them. A plan holds only the stored value, which may
 * be a hash. So they depend on no seed, and a test process finds the same ones.
 */
export class Originals {
  private readonly byStored = new Map<Plain, unknown>();

  constructor(
    private readonly declared: Field,
    private readonly column: MappedColumn,
  ) {
    for (let index = 0; index < ORIGINALS; index++)
      this.add(plainToStored(toPlain(fixedValue('', declared, index), declared.domain), declared.domain));
  }

  /** A value that the input's class refuses is left out. */
  add(original: unknown): void {
    const { declared } = this;
    const value = fromPlain(storedToPlain(original, declared.domain) ?? null, declared.domain) ?? null;
    if (value === null || fieldFault(declared, value) !== undefined) return;
    const stored = attempt(() => this.column.toPlain(original)) ?? null;
    if (stored !== null) this.byStored.set(stored, original);
  }

  of(stored: Plain): unknown {
    return this.byStored.get(stored);
  }

  stored(): Plain[] {
    return [...this.byStored.keys()];
  }

  /** What keeps a field among the hashes of these values. */
  restriction(): Pick<Column, 'rules' | 'generate'> {
    const hashes = this.stored();
    return {
      // The first release planned any text, which is right for an input that must find no row.
      rules: [
        {
          name: 'being the hash of a known value',
          accepts: (hash) => this.byStored.has(hash),
          onlyIfMatched: true,
        },
      ],
      generate: ({ index }) => hashes[index % hashes.length] ?? null,
    };
  }
}
