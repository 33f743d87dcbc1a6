/** Keeps what a process has compiled and parsed, while its modules are loaded afresh for each command. */
import Module, { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import ts from 'typescript';

/** Packages that keep nothing of one command for the next. */
const STATELESS =
  /[\\/]node_modules[\\/](typescript|mocha|chai|zod|@faker-js|libpg-query|sql\.js|validator|libphonenumber-js|reflect-metadata|rxjs|pg[\w-]*|mysql2|iconv-lite)[\\/]|\.node$/;
/** Files that no test edits. */
const INSTALLED = /[\\/](node_modules|dist)[\\/]/;

// Node cannot load again a module that an ES module has imported, so all that mocha needs must stay.
require('mocha/lib/cli/cli.js');
const LOADED_FIRST = new Set(Object.keys(require.cache));

export function forgetModules() {
  for (const file of Object.keys(require.cache))
    if (!STATELESS.test(file) && !LOADED_FIRST.has(file)) delete require.cache[file];
  const { _pathCache: paths } = Module as unknown as { _pathCache: Record<string, string> };
  for (const [request, file] of Object.entries(paths)) if (!INSTALLED.test(file)) delete paths[request];
  module.children.length = 0;
}

/** A module's function runs again with new exports, and V8 keeps its bytecode and machine code. */
export function reuseCompiledModules() {
  const compiled = new Map<string, Function>();
  const loadScript = require.extensions['.js'];
  require.extensions['.js'] = (module, file) => {
    if (!INSTALLED.test(file) || STATELESS.test(file)) return loadScript(module, file);
    const run = () => {
      const { exports } = module;
      const own = Object.assign(module.require.bind(module), createRequire(file));
      compiled.get(file)!.call(exports, exports, own, module, file, dirname(file));
    };
    if (compiled.has(file)) return run();
    const { _compile } = module as unknown as { _compile: Function };
    const compile = (code: string, _file: string, format?: string) => {
      // Only Node's own loader can give a module `import()`.
      if (format === 'module' || /\bimport\(/.test(code)) return _compile.call(module, code, file, format);
      const parameters = ['exports', 'require', 'module', '__filename', '__dirname'];
      compiled.set(file, compileFunction(code, parameters, { filename: file }));
      return run();
    };
    return loadScript(Object.assign(module, { _compile: compile }), file);
  };
}

/** Lets all programs share the parsed declarations of packages, as an editor's language service does. */
export function shareDeclarations() {
  const parsed = new Map<string, ts.SourceFile | undefined>();
  const createCompilerHost = (options: ts.CompilerOptions) => {
    const host = ts.createCompilerHost(options);
    const parse = host.getSourceFile.bind(host);
    host.getSourceFile = (file, version) => {
      if (!INSTALLED.test(file)) return parse(file, version);
      const key = JSON.stringify([file, version, options.strict]);
      if (!parsed.has(key)) parsed.set(key, parse(file, version));
      return parsed.get(key);
    };
    return host;
  };
  const loaded = require.cache[require.resolve('typescript')]!;
  loaded.exports = { ...loaded.exports, createCompilerHost };
}
