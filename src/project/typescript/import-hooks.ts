import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { formatOf, isTypeScript } from '../files';
import { compile } from './compile';

const importsByUrl = new Map<string | undefined, ReadonlyMap<string, string>>();

export const resolve: ResolveHook = (specifier, context, next) => {
  const file = importsByUrl.get(context.parentURL)?.get(specifier);
  return next(file === undefined ? specifier : pathToFileURL(file).href, context);
};

export const load: LoadHook = (url, context, next) => {
  const file = url.startsWith('file:') ? fileURLToPath(url) : '';
  if (!isTypeScript(file)) return next(url, context);
  const format = formatOf(file);
  // With no source, Node hands a CommonJS file to `require`, which has a hook of its own.
  if (format === 'commonjs') return { format, shortCircuit: true };
  const { code, imports } = compile(file, format);
  importsByUrl.set(url, new Map(Object.entries(imports)));
  return { format, source: code, shortCircuit: true };
};
