// The compiler's own assignability will not do: it takes two copies of a class with a private member for strangers,
// lets a method's parameter be narrowed, and does not miss an optional field.
import ts from 'typescript';

/** `out`: a spec is given such a value. `in`: a spec supplies it. */
export type Flow = 'in' | 'out';

/** A spec only passes these on, as it does the instances of classes with private members, so they may gain fields. */
const madeByReverify = ['NeedContext'];

const opposite = { in: 'out', out: 'in' } as const;
const hasFlag = (type: ts.Type, flags: ts.TypeFlags): boolean => (type.flags & flags) !== 0;
const isGeneric = (type: ts.Type): boolean => hasFlag(type, ts.TypeFlags.InstantiableNonPrimitive | ts.TypeFlags.Index);
const hasMembers = (type: ts.Type): boolean => hasFlag(type, ts.TypeFlags.Object | ts.TypeFlags.Intersection);
const alternatives = (type: ts.Type): ts.Type[] => (type.isUnion() ? type.types : [type]);
const templateOf = (type: ts.Type): ts.Type | undefined => (type as ts.TypeReference).target;
const isOptional = (member: ts.Symbol): boolean => (member.flags & ts.SymbolFlags.Optional) !== 0;

function hasModifier({ valueDeclaration }: ts.Symbol, modifier: ts.ModifierFlags): boolean {
  return !!valueDeclaration && (ts.getCombinedModifierFlags(valueDeclaration) & modifier) !== 0;
}

const isHidden = (member: ts.Symbol): boolean => hasModifier(member, ts.ModifierFlags.NonPublicAccessibilityModifier);

function isReadonly(member: ts.Symbol): boolean {
  const onlyGetter = (member.flags & ts.SymbolFlags.Accessor) === ts.SymbolFlags.GetAccessor;
  return onlyGetter || hasModifier(member, ts.ModifierFlags.Readonly);
}

/** The name of a class or an interface. */
function nameOf({ symbol }: ts.Type): string | undefined {
  return symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface) ? symbol.name : undefined;
}

function isLibraryType(type: ts.Type): boolean {
  return !!nameOf(type) && !!type.symbol.declarations?.[0]?.getSourceFile().fileName.includes('/node_modules/');
}

function fewest(attempts: string[][]): string[] | undefined {
  return attempts.toSorted((one, other) => one.length - other.length)[0];
}

/** Finds what code that was written against a released type would miss in the current one. */
export class TypeComparison {
  /** How each named released type has been met so far. */
  readonly flows = new Map<ts.Symbol, Set<Flow>>();
  private readonly results = {
    in: new Map<ts.Type, Map<ts.Type, string[]>>(),
    out: new Map<ts.Type, Map<ts.Type, string[]>>(),
  };
  private readonly open: ts.Type[] = [];

  constructor(private readonly checker: ts.TypeChecker) {}

  compare(released: ts.Type, current: ts.Type, given: Flow, path: string): string[] {
    if (released === current) return [];
    const name = isLibraryType(released) ? undefined : nameOf(released);
    const flow = name && (madeByReverify.includes(name) || released.getProperties().some(isHidden)) ? 'out' : given;
    const symbol = released.aliasSymbol ?? released.symbol;
    if (symbol) this.flows.set(symbol, (this.flows.get(symbol) ?? new Set<Flow>()).add(flow));
    if (!hasMembers(released) || !hasMembers(current)) return this.compareAfresh(released, current, flow, path);

    const results = this.results[flow].get(released) ?? new Map<ts.Type, string[]>();
    this.results[flow].set(released, results);
    // A generic method may make new instances of its own class without end.
    const isEndless = name && this.open.filter((outer) => outer.symbol === released.symbol).length > 2;
    if (results.has(current) || isEndless) return results.get(current) ?? [];
    results.set(current, []);
    this.open.push(released);
    const faults = [...new Set(this.compareAfresh(released, current, flow, name ?? path))];
    this.open.pop();
    results.set(current, faults);
    return faults;
  }

  private compareAfresh(released: ts.Type, current: ts.Type, flow: Flow, path: string): string[] {
    const { checker } = this;
    const [source, target] = flow === 'out' ? [current, released] : [released, current];
    const mismatch = (type = source): string[] => [
      `${path} ${flow === 'out' ? 'may now be' : 'no longer accepts'} ${checker.typeToString(type)}.`,
    ];
    const compareAs = (from: ts.Type, to: ts.Type): string[] =>
      flow === 'out' ? this.compare(to, from, flow, path) : this.compare(from, to, flow, path);

    // Where nothing was returned, anything may be.
    if (
      hasFlag(target, ts.TypeFlags.Any | ts.TypeFlags.Unknown) ||
      (flow === 'out' && hasFlag(released, ts.TypeFlags.Void))
    )
      return [];
    if (source.isUnion() || target.isUnion()) {
      return alternatives(source).flatMap((one) => {
        if (checker.isTypeAssignableTo(one, target) && !hasMembers(one)) return [];
        const alike = alternatives(target).filter((other) => hasMembers(other) === hasMembers(one) || isGeneric(other));
        const faults = fewest(alike.map((other) => compareAs(one, other)));
        return faults && (faults.length === 0 || hasMembers(one)) ? faults : mismatch(one);
      });
    }
    // Constraints are compared where they are declared. What is computed from type parameters is left to the released specs.
    if (isGeneric(released) && isGeneric(current)) return [];
    if (isGeneric(current)) return this.compare(released, this.boundOf(current), flow, path);
    if (isGeneric(released))
      return flow === 'in' ? this.compare(this.boundOf(released), current, flow, path) : mismatch();
    if (!hasMembers(released) || !hasMembers(current))
      return checker.isTypeAssignableTo(source, target) ? [] : mismatch();

    const isList = (type: ts.Type): boolean => checker.isArrayType(type) || checker.isTupleType(type);
    if (isList(released) || isList(current) || (isLibraryType(released) && isLibraryType(current))) {
      const onlyRead = checker.isArrayType(source) && nameOf(target) === 'ReadonlyArray';
      if (!templateOf(source) || (templateOf(source) !== templateOf(target) && !onlyRead))
        return checker.isTypeAssignableTo(source, target) ? [] : mismatch();
      const [before, now] = [released, current].map((type) => checker.getTypeArguments(type as ts.TypeReference));
      return (before ?? []).flatMap((type, index) => this.compare(type, now?.[index] ?? type, flow, path));
    }
    return [
      ...this.compareMembers(released, current, flow, path),
      ...[ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
        checker.getSignaturesOfType(released, kind).flatMap((signature) => {
          const overloads = checker.getSignaturesOfType(current, kind);
          return (
            fewest(overloads.map((now) => this.compareCalls(signature, now, flow, path))) ?? [
              `${path} can no longer be called.`,
            ]
          );
        }),
      ),
    ];
  }

  private boundOf(type: ts.Type): ts.Type {
    return this.checker.getBaseConstraintOfType(type) ?? this.checker.getUnknownType();
  }

  private compareMembers(released: ts.Type, current: ts.Type, flow: Flow, path: string): string[] {
    const { checker } = this;
    const publicOf = (type: ts.Type): Map<ts.__String, ts.Symbol> =>
      new Map(type.getProperties().flatMap((member) => (isHidden(member) ? [] : [[member.escapedName, member]])));
    const [before, now] = [publicOf(released), publicOf(current)];
    const at = (member: ts.Symbol): string => `${path}.${checker.symbolToString(member)}`;

    const kept = [...before].flatMap(([key, member]) => {
      const successor = now.get(key);
      if (!successor) return [`${at(member)} is lost.`];
      if (flow === 'in' && isOptional(member) && !isOptional(successor)) return [`${at(member)} is now required.`];
      const isField = (member.flags & ts.SymbolFlags.Method) === 0;
      if (flow === 'out' && isField && isReadonly(successor) && !isReadonly(member))
        return [`${at(member)} is now read-only.`];
      return this.compare(checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(successor), flow, at(member));
    });
    const demanded = [...now].flatMap(([key, member]) =>
      flow === 'in' && !before.has(key) && !isOptional(member) ? [`${at(member)} is new and required.`] : [],
    );
    const indexed = checker.getIndexInfosOfType(released).flatMap(({ keyType, type }) => {
      const successor = checker.getIndexInfosOfType(current).find((info) => info.keyType === keyType);
      const place = `${path}[${checker.typeToString(keyType)}]`;
      return successor ? this.compare(type, successor.type, flow, place) : [`${place} is lost.`];
    });
    return [...kept, ...demanded, ...indexed];
  }

  private compareCalls(released: ts.Signature, current: ts.Signature, flow: Flow, path: string): string[] {
    const { checker } = this;
    const declarationsOf = ({ parameters }: ts.Signature): ts.ParameterDeclaration[] =>
      parameters.map(({ valueDeclaration }) => valueDeclaration as ts.ParameterDeclaration);
    const [before, now] = [declarationsOf(released), declarationsOf(current)];
    const mustBeGiven = (parameter?: ts.ParameterDeclaration): boolean =>
      !!parameter && !parameter.dotDotDotToken && !checker.isOptionalParameter(parameter);
    const at = (index: number): string => `${path}(parameter ${index + 1})`;

    const parameters = before.flatMap((parameter, index) => {
      const isLost = !now.at(-1)?.dotDotDotToken && (index >= now.length || parameter.dotDotDotToken);
      if (isLost) return [`${at(index)} is lost.`];
      const [was, is] = [released.getTypeParameterAtPosition(index), current.getTypeParameterAtPosition(index)];
      return this.compare(was, is, opposite[flow], at(index));
    });
    const demanded = now.flatMap((parameter, index) =>
      flow === 'out' && mustBeGiven(parameter) && !mustBeGiven(before[index]) ? [`${at(index)} is now required.`] : [],
    );
    // What a callback returns to a caller that wants nothing is ignored.
    const isIgnored = flow === 'in' && hasFlag(current.getReturnType(), ts.TypeFlags.Void);
    return [
      ...this.compareTypeParameters(released.typeParameters, current.typeParameters, path),
      ...parameters,
      ...demanded,
      ...(isIgnored ? [] : this.compare(released.getReturnType(), current.getReturnType(), flow, `${path}()`)),
    ];
  }

  compareTypeParameters(released: readonly ts.Type[] = [], current: readonly ts.Type[] = [], path: string): string[] {
    const at = (index: number): string => `${path}<type parameter ${index + 1}>`;
    const kept = released.flatMap((type, index) => {
      const successor = current[index];
      return successor
        ? this.compare(this.boundOf(type), this.boundOf(successor), 'in', at(index))
        : [`${at(index)} is lost.`];
    });
    // Where there were none, they are inferred.
    const demanded = current.flatMap((type, index) =>
      released.length > 0 && !type.getDefault() && (!released[index] || released[index].getDefault())
        ? [`${at(index)} is now required.`]
        : [],
    );
    return [...kept, ...demanded];
  }
}
