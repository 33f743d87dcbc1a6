import type { RunSql } from '../../isolation';
import { syntax } from '../syntax';
import { ALL, type SettingScope } from './setting-changes';

/** What one transaction has set, by name. `kept` is the value that outlives its commit. */
export type OwnSettings = ReadonlyMap<string, { readonly value: string; readonly kept: string | undefined }>;

export const NO_SETTINGS: OwnSettings = new Map();

/** These describe the real transaction, or cannot be read back. */
const UNTRACKED = /^(?:transaction_(?:read_only|isolation|deferrable)|seed)$/;
/** Who may change the other settings, in the order in which one resets the next. */
const IDENTITY = ['session_authorization', 'role'];

const { literal } = syntax;

/**
 * The settings that one test has changed. PostgreSQL keeps a local setting until the real transaction ends, and shows
 * it to every statement, so each transaction's values are held here and put in place before each of its statements.
 */
export class Settings {
  /** A custom setting was defined. It then reads as '' and not as NULL for as long as the connection lives. */
  defined = false;
  private readonly initial = new Map<string, string>();
  /** The values outside any transaction. */
  private readonly shared = new Map<string, string>();

  constructor(private readonly run: RunSql) {}

  get used(): boolean {
    return this.shared.size > 0;
  }

  async apply(own: OwnSettings): Promise<void> {
    if (!this.used) return;
    const set = (name: string, value: string | undefined): string[] =>
      value === undefined
        ? []
        : [
            `SELECT set_config(${literal(name)}, ${literal(value)}, true)
             WHERE coalesce(current_setting(${literal(name)}, true), '') <> ${literal(value)}`,
          ];
    const others = [...this.shared.keys()].filter((name) => !IDENTITY.includes(name));
    const statements = [
      ...IDENTITY.flatMap((name) => set(name, this.initial.get(name))),
      ...[...others, ...IDENTITY].flatMap((name) => set(name, this.valueOf(name, own))),
    ];
    await this.run(statements.join('; '));
  }

  /** Call before a statement, with `own` applied. Gives a function for after it, which adds what it changed. */
  async watch(
    own: OwnSettings,
    changes: ReadonlyMap<string, SettingScope>,
  ): Promise<() => Promise<OwnSettings>> {
    const all = changes.has(ALL) ? [...this.shared.keys()] : [];
    const names = [...new Set([...changes.keys(), ...all])].filter((name) => !UNTRACKED.test(name));
    const before = await this.read(names);
    const isNew = (name: string): boolean => name.includes('.') && !before.has(name);
    // A statement that fails may have defined one all the same.
    const definedBefore = this.defined;
    this.defined ||= names.some(isNew);
    return async () => {
      const changed = new Map(own);
      const after = await this.read(names);
      this.defined = definedBefore || [...after.keys()].some(isNew);
      for (const [name, value] of after) {
        const old = before.get(name) ?? '';
        if (value === old) continue;
        if (!this.shared.has(name)) for (const values of [this.initial, this.shared]) values.set(name, old);
        changed.set(name, { value, kept: changes.get(name) === 'local' ? own.get(name)?.kept : value });
      }
      return changed;
    };
  }

  commit(own: OwnSettings): void {
    for (const [name, { kept }] of own) if (kept !== undefined) this.shared.set(name, kept);
  }

  private valueOf(name: string, own: OwnSettings): string | undefined {
    return own.get(name)?.value ?? this.shared.get(name);
  }

  /** Leaves out what is no setting, and what the role may not read. */
  private async read(names: readonly string[]): Promise<Map<string, string>> {
    if (names.length === 0) return new Map();
    const rows = await this.run<{ name: string; value: string | null }>(
      `SELECT name, current_setting(name, true) AS value FROM unnest(ARRAY[${names.map(literal).join(', ')}]) name
       WHERE name LIKE '%.%' OR name IN (${IDENTITY.map(literal).join(', ')})
         OR name IN (SELECT lower(s.name) FROM pg_settings s)`,
    );
    return new Map(rows.flatMap(({ name, value }) => (value === null ? [] : [[name, value] as const])));
  }
}
