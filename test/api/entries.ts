// The package's entries, as released and as they are now.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { TypeComparison } from './compare-types.ts';

/** The file of each entry, by the name that a spec imports. */
export type Entries = Record<string, string>;

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const releasedFolder = join(root, 'test/api/released');

export function releasedEntries(folder = releasedFolder): Entries {
  const domains = ['azure', 'hive', 'installer', 'machine-api', 'machine-config', 'maintenance', 'node'];
  return Object.fromEntries(
    ['', ...domains].map((domain) => [join('reverify', domain), join(folder, 'helpers', domain, 'index.d.ts')]),
  );
}

export function currentEntries(): Entries {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as {
    exports: Record<string, string | { default: string }>;
  };
  return Object.fromEntries(
    Object.entries(exports).flatMap(([path, files]) =>
      typeof files === 'string' ? [] : [[join('reverify', path), join(root, files.default)]],
    ),
  );
}

export function releasedSpecs(): string[] {
  const folder = join(releasedFolder, 'specs');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.filter((file) => file.endsWith('.spec.ts')).map((file) => join(folder, file));
}

/** With the project's own options. */
export function compile(files: string[]): ts.Program {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), (path) => ts.sys.readFile(path));
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  // Unchecked, an import that the snapshot cannot resolve would be `any`, which matches everything.
  return ts.createProgram(files, { ...options, skipLibCheck: false });
}

/** Of the files in this folder only. */
export function compilerErrors(program: ts.Program, folder: string): string[] {
  const host = { getCanonicalFileName: String, getCurrentDirectory: () => root, getNewLine: () => '\n' };
  return program
    .getSourceFiles()
    .filter(({ fileName }) => fileName.startsWith(folder))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, host).trim());
}

function moduleAt(program: ts.Program, path: string): ts.Symbol {
  const file = program.getSourceFile(path);
  const module = file && program.getTypeChecker().getSymbolAtLocation(file);
  if (!module) throw new Error(`${path} is not a module.`);
  return module;
}

/** What a spec written against the released entries would miss in the current ones. */
export function losses(program: ts.Program, released: Entries, current: Entries): string[] {
  const checker = program.getTypeChecker();
  const comparison = new TypeComparison(checker);
  const gone = Object.keys(released).filter((entry) => !current[entry]);
  const pairs = Object.entries(released).flatMap(([entry, path]) =>
    current[entry] ? [{ entry, before: moduleAt(program, path), now: moduleAt(program, current[entry]) }] : [],
  );
  const typesOf = (module: ts.Symbol): Map<string, ts.Symbol> =>
    new Map(
      checker.getExportsOfModule(module).flatMap((exported) => {
        const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
        return symbol.flags & ts.SymbolFlags.Type ? [[exported.name, symbol]] : [];
      }),
    );
  const parametersOf = ({ declarations }: ts.Symbol): ts.Type[] =>
    ((declarations?.[0] as ts.InterfaceDeclaration).typeParameters ?? []).map((node) =>
      checker.getTypeAtLocation(node),
    );

  // Values come first, since their signatures tell whether a spec supplies a type or is given it.
  const ofValues = pairs.flatMap(({ entry, before, now }) =>
    comparison.compare(checker.getTypeOfSymbol(before), checker.getTypeOfSymbol(now), 'out', entry),
  );
  const ofTypes = pairs.flatMap(({ entry, before, now }) =>
    [...typesOf(before)].flatMap(([name, symbol]) => {
      const successor = typesOf(now).get(name);
      if (!successor) return [`${entry}.${name} is lost.`];
      const [was, is] = [checker.getDeclaredTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(successor)];
      return [
        ...comparison.compareTypeParameters(parametersOf(symbol), parametersOf(successor), name),
        ...[...(comparison.flows.get(symbol) ?? ['in' as const])].flatMap((flow) =>
          comparison.compare(was, is, flow, name),
        ),
      ];
    }),
  );
  return [...new Set([...gone.map((entry) => `${entry} is lost.`), ...ofValues, ...ofTypes])];
}

/** The exports that their entry's section of the manual does not name, in backticks, alone or with its parameters. */
export function undocumented(program: ts.Program, entries: Entries, manual: string): string[] {
  return Object.entries(entries).flatMap(([entry, path]) => {
    const section = manual.split(/^## /m).find((text) => text.startsWith(`\`${entry}\`\n`)) ?? '';
    const named = new Set([...section.matchAll(/(`+)(.+?)\1/g)].map(([, , code]) => code?.replace(/[(<].*/s, '')));
    return program
      .getTypeChecker()
      .getExportsOfModule(moduleAt(program, path))
      .filter(({ name }) => !named.has(name))
      .map(({ name }) => `${entry}.${name}`);
  });
}
