import { entry } from '../../model/memo';
import { InputError } from '../../model/problem';
import { quoted, specifierOf, type Importable } from '../../project/init/templates';
import { unusedName } from '../names';
import { listCode } from './layout';

/** A piece of a generated file, which may need imports. */
export type Code = (imports: Imports) => string;

/** The imports of a file that is being written. */
export class Imports {
  /** By module, the identifier of each export. */
  private readonly modules = new Map<string, Map<string, string>>();
  private readonly taken = new Set<string>();

  constructor(private readonly file: string) {}

  /** The identifier for an export of a package. */
  from(specifier: string, name: string, wanted = name): string {
    const identifiers = entry(this.modules, specifier, () => new Map<string, string>());
    return entry(identifiers, name, () => {
      const identifier = unusedName(wanted, this.taken);
      this.taken.add(identifier);
      return identifier;
    });
  }

  /** The identifier for an export of the project's. */
  of({ file, name }: Importable, wanted = name): string {
    return this.from(specifierOf(file, this.file), name, wanted);
  }

  /** The identifier for a class or a schema that the project has loaded. */
  loaded(value: unknown, wanted: string): string {
    const found = exportOf(value);
    if (found) return this.of(found, found.name === 'default' ? wanted : found.name);
    throw new InputError([
      { cause: `No file exports ${wanted}, so a test cannot name it.`, fix: 'Export it.' },
    ]);
  }

  /** Packages come first. A name that starts with `type ` is imported as a type. */
  text(): string {
    const rank = (specifier: string): number =>
      specifier.startsWith('node:') ? 0 : specifier.startsWith('.') ? 2 : 1;
    const sorted = [...this.modules].sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1));
    const lines = sorted.map(([specifier, identifiers]) => {
      const named = [...identifiers]
        .filter(([name]) => name !== 'default')
        .map(([name, as]) => (name.replace(/^type /, '') === as ? name : `${name} as ${as}`));
      const bindings = [
        identifiers.get('default'),
        named.length > 0 && `{${listCode(named.sort(), ' ')}}`,
      ].filter(Boolean);
      return `import ${bindings.join(', ')} from ${quoted(specifier)};`;
    });
    return lines.join('\n');
  }
}

const found = new Map<unknown, Importable | undefined>();

/** The module that defines an exported value. One that only hands it on does so through a getter. */
export function exportOf(value: unknown): Importable | undefined {
  return entry(found, value, () => {
    const own = Object.entries(require.cache).filter(([file]) => !/[\\/]node_modules[\\/]/.test(file));
    const exporting = own.flatMap(([file, module]) =>
      Object.entries(Object.getOwnPropertyDescriptors(Object(module?.exports))).flatMap(([name, property]) =>
        property.value === value ? [{ file, name }] : [],
      ),
    );
    return exporting[0];
  });
}
