import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { attempt } from './findings';

interface TsConfig {
  readonly extends?: string | readonly string[];
  readonly compilerOptions?: {
    readonly baseUrl?: string;
    readonly paths?: Readonly<Record<string, readonly string[]>>;
  };
}

interface Aliases {
  /** Absolute. */
  readonly baseUrl?: string;
  readonly paths?: {
    readonly patterns: Readonly<Record<string, readonly string[]>>;
    readonly folder: string;
  };
}

function nearestConfig(folder: string): string | undefined {
  const file = join(folder, 'tsconfig.json');
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : nearestConfig(dirname(folder));
}

/** What a tsconfig file and those that it extends say. One that cannot be read says nothing. */
function aliasesIn(file: string | undefined, extending: readonly string[] = []): Aliases {
  if (file === undefined || extending.includes(file)) return {};
  const config = attempt(() => parse(readFileSync(file, 'utf8')) as TsConfig);
  const bases = [config?.extends ?? []].flat().map((name) => {
    const base = attempt(() => createRequire(file).resolve(name));
    return aliasesIn(base, [...extending, file]);
  });
  const { baseUrl, paths } = config?.compilerOptions ?? {};
  const folder = dirname(file);
  const own: Aliases = {
    ...(baseUrl !== undefined && { baseUrl: resolve(folder, baseUrl) }),
    ...(paths && { paths: { patterns: paths, folder } }),
  };
  return Object.assign({}, ...bases, own) as Aliases;
}

/** The paths that an import which is not relative may stand for, by `paths` and `baseUrl`, best first. */
export function aliasedPaths(specifier: string, importer: string): string[] {
  const { baseUrl, paths } = aliasesIn(nearestConfig(dirname(importer)));
  const matches = Object.entries(paths?.patterns ?? {}).flatMap(([pattern, targets]) => {
    const [prefix = '', suffix] = pattern.split('*');
    const isMatch =
      suffix === undefined
        ? specifier === prefix
        : specifier.startsWith(prefix) && specifier.endsWith(suffix);
    const rest = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
    return isMatch ? { prefix, targets: targets.map((target) => target.replace('*', () => rest)) } : [];
  });
  const [best] = matches.sort((a, b) => b.prefix.length - a.prefix.length);
  return [
    ...(best?.targets ?? []).map((target) => resolve(baseUrl ?? paths?.folder ?? '', target)),
    ...(baseUrl === undefined ? [] : [resolve(baseUrl, specifier)]),
  ];
}
