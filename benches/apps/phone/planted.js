// Crashes for the explorer to find. Each comes when the app's history holds these actions in this order.
// The name ends in the fewest steps of a script that bring it about.
const PLANTED = {
  Todos: {
    clear_2: [/^show Completed/, /^clear/],
    toggleAll_3: [/^remove/, /^show Active/, /^toggle all/],
    remove_5: [/^add /, /^toggle (?!all)/, /^remove/],
  },
  Mail: {
    readAll_2: [/^star/, /^read all/],
    send_4: [/^flag/, /^open a draft/, /^send/],
    snooze_6: [/^Vibrate/, /^fetch Daily/, /^hold/, /^Snooze/],
  },
  Maps: {
    terrain_2: [/^filter/, /^terrain/],
    saved_4: [/^save /, /^open Saved/, /^leave Saved/],
    locate_7: [/^go by Bus/, /^close card/, /^locate/],
  },
  Gallery: {
    like_3: [/^turn/, /^like (?!the selection)/],
    delete_5: [/^like the selection/, /^show Favourites/, /^delete (?!the selection)/],
    favourites_8: [/^take a photo/, /^rename/, /^show Favourites/],
  },
  Grocer: {
    sort_3: [/^show (?!All)/, /^sort by/],
    track_7: [/^\D+ 1$/, /^choose Express/, /^open thanks/, /^track/],
    sorting_10: [/^\D+ 1$/, /^use code/, /^choose Leave/, /^open sorting/],
  },
};

/** The name of the crash that the last action of `history` completes, among those that `isOn`. */
function plantedCrash(history, isOn) {
  const completes = patterns => {
    let matched = 0;
    for (const action of history.slice(0, -1)) matched += matched < patterns.length - 1 && patterns[matched].test(action);
    return matched === patterns.length - 1 && patterns[matched].test(history.at(-1));
  };
  return Object.entries(PLANTED[document.title]).find(([name, patterns]) => isOn(name) && completes(patterns))?.[0];
}
