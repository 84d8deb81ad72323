# rastrum icon: its lists, files and refusals. tests/python/test_palette.py checks its pixels.
source "$(dirname "$0")/checks.sh"
flask=$project/examples/flask.ob2

test_one_icon_goes_to_a_file_a_pipe_or_a_hash() {
    rastrum icon "$flask" -o a.png --pitch 100 >printed
    test ! -s printed
    rastrum icon - -o - --pitch 100 <"$flask" | cmp - a.png
    same "$(rastrum icon "$flask" -o a.webp --pitch 100 --json | jq -r .hash)" \
        "$(rastrum icon "$flask" --pitch 100)"
    rastrum compare a.png a.webp
}

test_a_list_gives_what_single_runs_do_on_any_number_of_threads() {
    mkdir data && cp "$flask" data/7.dat
    jq -n '[{model: "7.dat", recolor: []}] + [range(40) | {name: (. + 100), model: "7.dat",
        yaw: (50 * .), outline: false, shift: [-2, 3], recolor: [[952, -21576]], shadow: null}]' |
        sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >data/items.json
    rastrum icon --list data/items.json -o icons --outline --recolor 952:1 --threads 3 >hashes
    rastrum icon --list data/items.json --outline --recolor 952:1 --threads 1 | cmp - hashes
    same "$(find icons -type f | wc -l)" 41
    same "$(jq -r '.[0] | .name + " " + .hash' hashes)" "7 $(rastrum icon "$flask" --outline)"
    rastrum icon "$flask" --yaw 450 --shift=-2,3 --recolor 952:43960 -o - | cmp - icons/109.png
}

test_a_bad_item_is_named_and_the_rest_are_drawn() {
    cp "$flask" a.ob2 && head -c 500 "$flask" >cut.ob2
    echo '[{"model": "cut.ob2"}, {"name": "b", "model": "a.ob2", "pich": 3}, 5,
        {"name": "../c", "model": "a.ob2"}, {"name": "d", "model": "a.ob2", "shadow": 302020},
        {"name": "e", "model": "a.ob2", "recolor": [1, 2]}, {"name": "f", "model": "a.ob2", "yaw": 0.5},
        {"name": "g", "model": "a.ob2", "note_of": {"model": "a.ob2", "note_of": {}}},
        {"name": "h", "model": "a.ob2", "distance": 9}, {"name": "q\"\n", "model": "a.ob2"}]' >list
    expect 1 rastrum icon --list list -o icons
    same "$(jq -c 'map(has("error"))' ../out)" '[true,true,true,true,true,true,true,true,true,false]'
    same "$(jq -c '.[9].name' ../out)" '"q\"\n"'
    same "$(wc -l <../err) $(find . -name '*.png' -printf x)" "9 x"
    grep -qF 'item 1 (b): an item has no key "pich"' ../err
}

test_refusals() {
    cp "$flask" a.ob2
    refused 2 "either MODEL or --list" rastrum icon
    refused 2 "JPEG" rastrum icon a.ob2 -o a.jpg
    refused 2 "would replace" rastrum icon a.ob2 -o ./a.ob2
    refused 2 "all pairs at once" rastrum icon a.ob2 --recolor 1:2 --recolor=3:4
    refused 2 "pairs of 16-bit numbers" rastrum icon a.ob2 --recolor 1:70000
    refused 2 "whole numbers" rastrum icon a.ob2 --shift 1.5,2
    refused 2 "0.7" rastrum icon a.ob2 --brightness 0.65
    refused 1 "not a RuneScape model" rastrum icon "$teapot"
    echo '[{"model": "a.ob2"}, {"model": "b/a.dat"}]' >list
    refused 1 "both be a.png" rastrum icon --list list -o icons
    echo '[{"model": "a.ob2"}]' >list
    refused 1 "replace the textures" rastrum icon --list list -o . --textures "$PWD"
    printf '[\n{"model": }]' >list
    refused 1 "line 2" rastrum icon --list list
    same "$(ls)" "$(printf 'a.ob2\nlist')"
}

test_batch_takes_only_the_dat_files_that_are_models() {
    mkdir in && cp "$flask" in/a.DAT && cp "$flask" in/b.ob2 && head -c 999 "$teapot" | tail -c 900 >in/c.dat
    rastrum batch in -o out --size 32 >/dev/null
    same "$(find out -name '*.png' | wc -l)" 2
}

# Writing to /dev/full fails as on a full disk.
test_a_full_disk_stops_a_list_with_one_message() {
    mkdir icons
    for name in {0..9}; do
        ln -s /dev/full icons/$name.png
    done
    jq -n --arg model "$project/examples/flask.ob2" '[range(10) | {name: ., $model}]' >items.json
    refused 1 "No space left on device; the list stops" rastrum icon --list items.json -o icons
}

run_tests
