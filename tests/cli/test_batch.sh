# batch: names, bad models, resuming, shards and kills.
source "$(dirname "$0")/checks.sh"

batch() {
    rastrum batch --size 32 --threads 2 "$@"
}

# with STATUS: the models that had it in the last run, in order.
with() {
    jq -rs --arg status "$1" 'map(select(.status == $status).model) | sort | join(" ")' ../out
}

# make_models N: in/0.stl and so on.
make_models() {
    mkdir -p in
    tee $(seq -f in/%g.stl 0 $(($1 - 1))) <"$awkward/clean.stl" >/dev/null
}

files_in() {
    (cd "$1" && find . -type f ! -path '*/.rastrum/????????????????' | cut -c3- | LC_ALL=C sort | xargs)
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

test_every_model_gets_its_own_file_with_the_bytes_of_render() {
    mkdir -p in/x in/y elsewhere
    cp "$awkward/clean.obj" in/x/a.obj
    cp "$awkward/clean.stl" in/x/a.stl
    cp "$awkward/obj-concave.obj" in/y/a.obj
    cp "$teapot" elsewhere/T.GLB
    touch in/notes.txt in/x/._a.obj
    mkfifo in/pipe.obj
    ln -s .. in/x/loop
    ln -s .. in/up
    ln -s x in/alias
    ln -s ../elsewhere in/z
    expect 0 batch in/ -o in/pictures --shadow
    same "$(files_in in/pictures)" "x/a.obj.png x/a.stl.png y/a.obj.png z/T.GLB.png"
    for model in x/a.obj x/a.stl y/a.obj z/T.GLB; do
        rastrum render in/$model -s 32 --shadow -o - 2>/dev/null | cmp - in/pictures/$model.png
    done
    expect 0 batch in -o in/pictures --shadow
    same "$(with done)" ""
}

test_a_list_keeps_paths_apart_and_inside_the_folder() {
    make_models 2
    printf '\357\273\277in/0.stl\r\n\r\n./in//0.stl\n%s\nin/../in/1.stl\nabsent.stl' "$PWD/in/1.stl" >list
    refused 1 absent.stl batch --list list -o out
    same "$(files_in out) $(wc -l <../out)" "in/0.stl.png in/1.stl.png 3"
    mkdir below
    (cd below && find ../in -type f -print0 | batch - -o out >/dev/null)
    test -f "below/out$(pwd -P)/in/1.stl.png"
    refused 1 "no model" batch out -o more
}

test_spaces_around_a_listed_name_count_only_if_the_file_has_them() {
    make_models 2
    cp in/1.stl "in/1.stl "
    printf '\t in/0.stl \n  \nin/1.stl \n' >list
    expect 0 batch --list list -o out
    same "$(jq -cs 'map(.model) | sort' ../out)" '["in/0.stl","in/1.stl "]'
}

test_any_name_stays_valid_json() {
    mkdir in
    local name=$'a "b"\\\n%d\xc3\xa9'
    cp "$awkward/clean.stl" "in/$name.stl"
    touch in/$'\xff.stl'
    refused 1 empty batch in -o out --views 2
    test -f "out/$name.stl.001.png"
    iconv -f UTF-8 -t UTF-16 ../out >/dev/null
    same "$(with done)" "in/$name.stl"
    same "$(jq -r '.model_hex // empty' ../out)" 696e2fff2e73746c
}

test_views_and_data_are_named_after_the_model() {
    make_models 1
    expect 0 batch in -o out --views 2 --join --format jpg --depth npy --camera-out json
    same "$(files_in out)" "0.stl.000.depth.npy 0.stl.001.depth.npy 0.stl.camera.json 0.stl.jpg"
    rastrum render in/0.stl -s 32 --views 2 -o a.jpg --depth %d.npy
    cmp a.jpg out/0.stl.jpg
    cmp 1.npy out/0.stl.001.depth.npy
    refused 2 depth.npy batch in -o out --depth depth.npy
}

test_only_what_is_missing_or_out_of_date_is_done_again() {
    make_models 3
    mkdir in/t
    cp "$awkward"/{clean-textured.obj,clean-textured.mtl,tiles.png} in/t
    expect 0 batch in -o out
    rm out/0.stl.png
    echo other >out/1.stl.png
    expect 0 batch in -o out --threads 1 --timeout 99
    same "$(with done)" "in/0.stl in/1.stl"
    cp -p in/2.stl ../before
    printf x | dd of=in/2.stl conv=notrunc status=none
    touch -r ../before in/2.stl
    cp "$awkward/tiles16.png" in/t/tiles.png
    expect 0 batch in -o out
    same "$(with done)" "in/2.stl in/t/clean-textured.obj"
    for options in "--azimuth 5" "--azimuth 6" "--azimuth 6 --force"; do
        expect 0 batch in -o out $options
        same "$(with skipped)" ""
    done
    expect 0 batch in -o out --cameras - <<<'{"azimuth": 1}'
    expect 0 batch in -o out --cameras - <<<'{"azimuth": 2}'
    same "$(with skipped)" ""
}

# redone_after COMMAND...: prints the models that it puts out of date, for one run only.
redone_after() {
    "$@"
    expect 0 batch in -o out
    with done
    expect 0 batch in -o out
    with done
}

test_a_model_depends_on_the_files_that_it_read_or_missed() {
    mkdir in
    cp "$awkward"/{clean-textured.obj,clean.stl} in
    local model=in/clean-textured.obj
    expect 0 batch in -o out
    same "$(redone_after touch in/other.{png,bin,mtl})" ""
    sed s/tiles.png/tiles.skin/ "$awkward/clean-textured.mtl" >../library
    same "$(redone_after cp ../library in/Clean-Textured.MTL)" $model
    same "$(redone_after mkdir in/Textures)" $model
    same "$(redone_after cp "$awkward/tiles.png" in/Textures/TILES.skin)" $model
    same "$(redone_after cp "$awkward/tiles16.png" in/Textures/TILES.skin)" $model
    same "$(redone_after touch in/Textures/other.png)" ""
    same "$(redone_after ln -s other.png in/tiles.skin)" $model
    same "$(redone_after ln -sf Textures/TILES.skin in/tiles.skin)" $model
    rastrum render $model -s 32 -o - | cmp - out/clean-textured.obj.png
    same "$(redone_after rm in/Clean-Textured.MTL)" $model
    mv in moved
    cp ../library moved/clean-textured.mtl
    expect 0 batch moved -o out
    same "$(with done)" moved/clean-textured.obj
}

test_pictures_may_lie_beside_the_models_but_replace_no_texture() {
    cp "$awkward/clean.obj" a.obj
    cp a.obj b.obj
    echo texture >b.obj.png
    refused 1 b.obj.png batch . -o .
    refused 1 b.obj.png batch . -o .
    same "$(with skipped) $(<b.obj.png)" "./a.obj texture"
}

# Its record says that a batch made a.stl.png, which may therefore be replaced.
test_a_folder_of_version_0_1_opens() {
    cp "$awkward/clean.stl" a.stl
    echo old >a.stl.png
    mkdir .rastrum
    cp "$project/tests/cli/version-1/58d3cbb20c003ba5" .rastrum
    expect 0 batch . -o .
    rastrum render a.stl -s 32 -o - | cmp - a.stl.png
    expect 0 batch . -o .
    same "$(with skipped) $(ls .rastrum | xargs)" "./a.stl 58d3cbb20c003ba5 tmp"
}

test_shards_are_disjoint_and_stable() {
    make_models 12
    local shard parts=()
    for shard in 0 1 2; do
        expect 0 batch in -o out --shard $shard/3
        same "$(with skipped)" ""
        parts+=("$(with done)")
        [[ ${parts[shard]} ]]
    done
    same "$(wc -w <<<"${parts[*]}")" 12
    cp -r in moved
    rm moved/0.stl
    expect 0 batch moved -o other --shard 3/3
    same "$(with done | sed s/moved/in/g)" "${parts[0]#in/0.stl }"
}

test_random_choices_go_by_the_seed_and_the_name_however_it_is_sharded() {
    make_models 8
    mkdir skies
    for color in 203040 ffe0c0; do
        rastrum render "$teapot" -s 16x8 --background $color -o skies/$color.png
    done
    local random=(--random-views 2 --elevations 10,50 --random-lights 2 --random-environment skies --normalize)
    for shard in 0 1 2; do
        expect 0 batch in -o parts "${random[@]}" --seed 7 --shard $shard/3
    done
    expect 0 batch in -o whole "${random[@]}" --seed 7 --jobs 1
    diff -r -x .rastrum parts whole
    same "$(jq .environment ../out | uniq | wc -l)" 2 # a worker prepares each panorama once
    same "$(cksum whole/*.png | cut -d' ' -f1 | sort -u | wc -l)" 16
    local seed=$(jq 'select(.model == "in/2.stl").seed' ../out)
    rastrum render in/2.stl -s 32 "${random[@]}" --seed $seed -o %d.png
    cmp 1.png whole/2.stl.001.png
    touch skies/*
    expect 0 batch in -o whole "${random[@]}" --seed 7
    same "$(with skipped)" ""
    expect 0 batch in -o whole "${random[@]}" --seed 8
    expect 1 cmp 1.png whole/2.stl.001.png
    refused 1 "no .hdr, .exr or picture" batch in -o whole --random-environment in
    refused 1 absent.hdr batch in -o whole --environment absent.hdr
}

# A pipe that nobody writes to stands for a model that never ends.
test_a_model_that_hangs_or_crashes_fails_alone() {
    make_models 2
    mkfifo hang.obj
    ulimit -c 0
    rastrum batch hang.obj in -o out -s 32 --jobs 1 >../out 2>../err &
    eventually has_files out/.rastrum '????????????????'
    kill -TRAP $(pgrep -P $!)
    ends_with 1
    same "$(with failed), $(with done)" "hang.obj, in/0.stl in/1.stl"
    grep -q "hang.obj: its process died" ../err
    refused 1 "hang.obj: it took more than 1 seconds" batch hang.obj in -o out --jobs 1 --timeout 1
    same "$(with skipped)" "in/0.stl in/1.stl"
}

test_a_crash_is_not_blamed_on_a_model_before_it_had_a_fresh_process() {
    make_models 1
    mkfifo in/late.obj
    ulimit -c 0
    rastrum batch in/* -o out -s 32 --jobs 1 >../out &
    local supervisor=$!
    eventually has_files out 0.stl.png
    eventually grep -qs in/0.stl ../out
    local first=$(pgrep -P $supervisor)
    kill -TRAP $first
    eventually has_ended $first
    timeout 60 cp "$awkward/clean.obj" in/late.obj
    ends_with 0
    same "$(with done)" "in/0.stl in/late.obj"
}

test_a_model_that_cannot_be_read_is_reported() {
    make_models 1
    printf BLENDER-v300 >in/a.blend
    refused 1 a.blend batch in -o out
    same "$(with failed), $(with done)" "in/a.blend, in/0.stl"
}

# Writing to /dev/full fails as on a full disk.
test_a_full_disk_stops_the_batch_with_one_message() {
    make_models 6
    mkdir out
    for model in 1 2 3 4 5; do
        ln -s /dev/full out/$model.stl.png
    done
    refused 1 "No space left on device; the batch stops" batch in -o out --depth npy
    same "$(jq -s 'map(select(.disk_full)) | length' ../out) $(find out -type f -empty)" "1 "
}

test_a_read_only_folder_that_is_up_to_date_is_skipped() {
    make_models 2
    expect 0 batch in -o out
    rmdir out/.rastrum/tmp
    chmod -R a-w out
    local user=() # root may write anywhere, unless it gives that up
    ((EUID != 0)) || user=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    expect 0 "${user[@]}" rastrum batch --size 32 in -o out
    same "$(with skipped)" "in/0.stl in/1.stl"
    touch in/1.stl
    refused 1 "Permission denied" "${user[@]}" rastrum batch --size 32 in -o out
    chmod -R u+w out
}

test_a_signal_before_the_first_model_gets_its_message() {
    mkfifo list
    rastrum batch --list list -o out 2>../err &
    exec 3>list # returns once the batch is reading
    kill $!
    ends_with 1
    same "$(<../err)" "rastrum: stopped by a signal"
}

test_a_closed_log_stops_the_batch() {
    make_models 2
    closed_log() { "$@" 1</dev/null; }
    refused 1 "standard output" closed_log batch in -o out
}

has_two_children() { [ "$(pgrep -c -P "$1")" = 2 ]; }

# start_long_batch: sets $workers once both run, and files are waiting to be put in place.
start_long_batch() {
    rastrum batch in -o out -s 16 --views 99999 --jobs 2 >/dev/null 2>../err &
    eventually has_two_children $!
    eventually has_files out '*.tmp'
    workers=$(pgrep -P $!)
}

test_a_kill_leaves_no_worker_and_no_temporary_file() {
    make_models 2
    for signal in TERM KILL; do
        start_long_batch
        kill -$signal $!
        wait $! 2>/dev/null || true
        for worker in $workers; do
            eventually has_ended $worker
        done
        same "$(files_in out)" ""
    done
    start_long_batch
    kill -STOP $! $workers
    kill -KILL $workers $!
    wait $! 2>/dev/null || true
    for worker in $workers; do
        eventually has_ended $worker
    done
    has_files out '*.tmp'
    expect 0 batch in -o out
    same "$(files_in out)" "0.stl.png 1.stl.png"
}

test_a_killed_batch_resumes_to_the_same_files() {
    cp -r "$awkward" in
    expect 1 batch in/* -o whole
    mkfifo in/m.obj # it holds the batch up midway
    rastrum batch -s 32 --jobs 1 in/* -o out >../first 2>/dev/null &
    eventually has_files out 'gltf-two-roots*'
    kill -KILL $!
    wait $! 2>/dev/null || true
    rm in/m.obj
    expect 1 batch in/* -o out
    [[ $(with skipped) == *clean.stl* && $(with done) == *stl-far.stl* ]]
    diff -r -x .rastrum whole out
    same "$(jq -s 'map(select(.status == "done")) | group_by(.model) | map(length) | max' ../first ../out)" 1
}

test_a_terminal_gets_a_progress_bar() {
    make_models 2
    expect 0 script -qec "rastrum batch in -o out -s 16 >log" /dev/null </dev/null
    grep -q '\] 0/2.*2 done, 0 up to date, 0 failed' ../out
    same "$(jq -s length log)" 2
}

run_tests
