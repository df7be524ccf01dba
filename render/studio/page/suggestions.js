// Looks up what may be typed at a place in a scene, in the scene's JSON Schema.
// A suggestion is {word, about, isKey}. yaml_context.js says what frames are.

// The keys under these settings are paths, such as layers.path.width.
const PATH_MAPPINGS = ["set", "tracks", "sweep"];

// Returns the plain schemas that one stands for, with its references and its alternatives expanded.
function formsOf(root, schema) {
  if (!schema || schema === true) return [];
  if (schema.$ref) return formsOf(root, root.definitions[schema.$ref.split("/").at(-1)]);
  return schema.anyOf?.flatMap((form) => formsOf(root, form)) ?? [schema];
}

function aboutOf(root, schema) {
  return (schema.$ref ? root.definitions[schema.$ref.split("/").at(-1)] : schema).description ?? "";
}

const settingsOf = (form) => Object.entries(form.properties ?? {});
// The setting that says what a mapping is, such as `mark`, as [name, schema].
const tagOf = (form) => settingsOf(form).find(([, schema]) => "const" in schema);
const itemForms = (root, forms) => forms.flatMap((form) => formsOf(root, form.items));

function settingForms(root, forms, name) {
  const schemaIn = (form) => settingsOf(form).find(([other]) => other === name)?.[1] ?? form.additionalProperties;
  return forms.flatMap((form) => formsOf(root, schemaIn(form)));
}

// Keeps the forms that suit what a mapping has so far: its mark or kind, or else its other keys.
function narrowed(forms, values) {
  const hasTag = (form) => tagOf(form) && values.get(tagOf(form)[0]) === tagOf(form)[1].const;
  const hasKeys = (form) => form.properties && [...values.keys()].every((name) => name in form.properties);
  return [forms.filter(hasTag), forms.filter(hasKeys), forms].find((kept) => kept.length) ?? [];
}

// Follows the words of a path from the scene. A word after a list is a mark, a name or an index.
function formsAlong(root, words) {
  return words.reduce((forms, word) => {
    const items = itemForms(root, forms).filter((form) => form.properties);
    if (!items.length) return settingForms(root, forms, word);
    const tagged = items.filter((form) => tagOf(form)?.[1].const === word);
    return tagged.length ? tagged : items;
  }, [root]);
}

const hasPaths = (frames, index) => PATH_MAPPINGS.includes(frames[index - 1]?.key) && !frames[index].isList;

// Returns the forms of the value that the frames lead to.
function formsAt(root, frames) {
  return frames.reduce((forms, {isList, key, values}, index) => {
    if (isList) return itemForms(root, forms);
    if (hasPaths(frames, index)) return formsAlong(root, key?.split(".") ?? []);
    // A mark that is being retyped must not narrow the choice of marks.
    const others = new Map([...values].filter(([name]) => name !== key));
    return settingForms(root, narrowed(forms, others), key);
  }, [root]);
}

function keysOf(root, forms) {
  return forms.flatMap(settingsOf).map(([word, schema]) => ({word, about: aboutOf(root, schema), isKey: true}));
}

function valuesOf(forms) {
  const wordsOf = (form) => (form.type === "boolean" ? [true, false] : (form.enum ?? [form.const ?? tagOf(form)?.[1].const]));
  return forms.flatMap(wordsOf).filter((word) => word !== null && word !== undefined).map((word) => ({word: `${word}`, about: ""}));
}

// Suggests the next word of a path, after the words that have been typed.
function pathsAfter(root, typed) {
  const words = typed.split(".").slice(0, -1);
  const forms = formsAlong(root, words);
  const items = itemForms(root, forms).filter((form) => form.properties);
  const next = items.length ? valuesOf(items) : keysOf(root, forms);
  return next.map(({word, about}) => {
    const goesOn = formsAlong(root, [...words, word]).some((form) => form.properties);
    return {word: [...words, word].join("."), about, isKey: !goesOn};
  });
}

function allSuggestions(root, {frames, isItem}, typed) {
  const top = frames.at(-1);
  if (top.isList || top.key) return valuesOf(formsAt(root, frames));
  if (hasPaths(frames, frames.length - 1)) return pathsAfter(root, typed);
  const forms = formsAt(root, frames.slice(0, -1));
  const keys = keysOf(root, narrowed(forms, top.values)).filter(({word}) => !top.values.has(word));
  return isItem && !top.values.size ? [...valuesOf(forms), ...keys] : keys;
}

// Returns the suggestions that contain what has been typed. Those that start with it come first.
export function suggest(root, context, typed) {
  const unique = new Map();
  for (const suggestion of allSuggestions(root, context, typed)) {
    if (!unique.has(suggestion.word)) unique.set(suggestion.word, suggestion);
  }
  const all = [...unique.values()];
  const starting = all.filter(({word}) => word.startsWith(typed));
  return [...starting, ...all.filter(({word}) => typed.length > 2 && word.indexOf(typed) > 0)];
}
