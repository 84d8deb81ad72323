# render's formats, streams, series and cameras; failed writes; limits; and compare.
source "$(dirname "$0")/checks.sh"

draw() {
    rastrum render "$teapot" --size 48 "$@"
}

# A triangle that slides along x for two seconds, with a camera.
write_slider() {
    local zero='\0\0\0\0' one='\0\0\200\77' two='\0\0\0\100'
    printf "$zero$zero$zero$one$zero$zero$zero$one$zero$zero$two$zero$zero$zero$two$zero$zero" >s.bin
    jq -n '{asset: {version: "2.0"}, buffers: [{uri: "s.bin", byteLength: 68}],
        bufferViews: [{buffer: 0, byteLength: 68}],
        accessors: ([[0, 3, "VEC3"], [36, 2, "SCALAR"], [44, 2, "VEC3"]] | map({bufferView: 0,
            componentType: 5126, byteOffset: .[0], count: .[1], type: .[2]})),
        meshes: [{primitives: [{attributes: {POSITION: 0}}]}],
        cameras: [{type: "perspective", perspective: {yfov: 1, znear: 0.5, zfar: 9}}],
        nodes: [{mesh: 0}, {camera: 0, translation: [0, 0, 4]}], scenes: [{nodes: [0, 1]}],
        animations: [{samplers: [{input: 1, output: 2}],
            channels: [{sampler: 0, target: {node: 0, path: "translation"}}]}]}' >slider.gltf
}

test_the_extension_or_format_chooses_the_encoding() {
    draw -o a.png
    draw -o a.JPG
    draw -o a.webp
    draw -o a.tmp --format jpeg
    same "$(head -c 4 a.png | tail -c 3) $(head -c 10 a.JPG | tail -c 4) $(head -c 4 a.webp)" "PNG JFIF RIFF"
    cmp a.JPG a.tmp
    rastrum compare a.png a.webp
    draw -o low.jpg --quality 10
    (($(wc -c <low.jpg) < $(wc -c <a.JPG)))
    refused 2 a.gif draw -o a.gif
    refused 2 "both named" draw -o a.png --depth a.png
}

test_a_dash_is_stdin_or_stdout() {
    draw -o a.png --depth a.npy
    cat "$teapot" | rastrum render - -s 48 -o - | cmp - a.png
    draw --depth - | cmp - a.npy
    draw -o - | rastrum compare a.png -
    refused 1 "standard input" rastrum render - -o b.png </dev/null
}

test_exported_cameras_give_the_same_pixels() {
    write_slider
    local model options
    while read -r model options; do
        rastrum render "${!model}" -s 56x40 $options -o a.png --depth a.npy --camera-out c.json
        rastrum render "${!model}" --cameras c.json -o b.png --depth b.npy
        cmp a.png b.png
        cmp a.npy b.npy
    done <<<"teapot
teapot --ortho --azimuth 200 --elevation -90
teapot --eye .1,.3,.2 --target 0,.1,0 --fov 70
far --azimuth 77
slider --camera 0 --time 0.7"
}
far=$awkward/stl-far.stl slider=slider.gltf

test_a_list_of_cameras_is_like_the_options() {
    printf '\357\273\277[{"azimuth": 90, "name": "side"},\r\n{"eye": [1, 1, 1], "fov": 9}]' >c.json
    draw --cameras c.json -o %d.png
    draw --azimuth 90 -o - | cmp - 0.png
    draw --eye 1,1,1 --fov 9 -o - | cmp - 1.png
    rastrum render "$teapot" -s 24 --camera-out small.json
    draw -o - | cmp - <(draw --cameras small.json -o -)
    refused 1 '"azimut"' draw --cameras - -o a.png <<<'{"azimut": 3}'
    refused 1 'camera 1: "eye"' draw --cameras - -o a.png <<<'[{}, {"eye": [1, 2]}]'
    refused 1 "JSON" draw --cameras - -o a.png <<<'[{}'
}

test_camera_files_of_version_0_1_open_whole() {
    write_slider
    for name in one list; do
        rastrum render slider.gltf --cameras "$project/tests/cli/version-1/$name.json" --camera-out c.json
        same "$(jq -cS . c.json)" "$(jq -cS . "$project/tests/cli/version-1/$name.json")"
    done
}

test_nerf_transforms_are_written_and_read() {
    mkdir data pictures
    draw --views 3 -o pictures/%d.png --transforms data/transforms.json
    same "$(jq -c '[.w, .cx, .frames[2].file_path]' data/transforms.json)" '[48,24,"../pictures/2.png"]'
    rastrum render "$teapot" --cameras data/transforms.json -o %d.png
    cmp 2.png pictures/2.png
    # The original form has an angle alone, and no size.
    jq '{camera_angle_x, frames: [.frames[] | .rotation = 0.1]}' data/transforms.json >plain.json
    jq -e '.camera_angle_x * 180 / 3.141592653589793 - 30 | fabs < 1e-9' plain.json >/dev/null
    draw --cameras plain.json -o plain%d.png
    rastrum compare plain2.png 2.png
    refused 1 '"k1" distorts' draw --cameras - -o a.png < <(jq '.k1 = 0.05' plain.json)
    refused 1 orthographic draw --ortho -o a.png --transforms t.json
    refused 2 "for each view" draw --views 2 -o a.png --transforms t.json
}

test_views_circle_the_model_at_one_distance() {
    draw --views 12 -o 100%s-%02d.png --camera-out c.json --threads 3
    same "$(cksum 100%s-??.png | cut -d' ' -f1 | sort -u | wc -l)" 12
    jq -e 'map(.camera_to_world | map(.[3])) as $eyes | [range(12) as $i
        | $eyes[$i] as $a | $eyes[($i + 1) % 12] as $b | [range(3) | $a[.] - $b[.] | . * .] | add]
        | min > 0 and max / min < 1.000001' c.json >/dev/null
    draw --cameras c.json -o again%d.png --threads 1
    cmp again11.png 100%s-11.png
    refused 2 %03d draw --views 2 --depth a.npy
    refused 2 16384 rastrum render "$teapot" --views 40 --columns 40 -o a.png
}

test_frames_span_the_animation_under_a_still_camera() {
    write_slider
    for options in "" "--eye 0,0,9" "--target 1,0,0"; do
        rastrum render slider.gltf -s 32 --frames 4 $options -o %d.png --camera-out c.json
        same "$(jq -c 'map(.time), (map(.camera_to_world) | unique | length)' c.json)" $'[0,0.5,1,1.5]\n1'
        expect 1 rastrum compare 0.png 3.png
    done
    refused 1 "no animation" draw --frames 4 -o a.webp
}

# A frame's duration is 20 bytes into its chunk.
test_a_webp_of_several_views_plays_in_real_time() {
    write_slider
    rastrum render slider.gltf -s 32 --frames 5 -o a.webp
    refused 1 "a.webp: the image is an animated WebP" rastrum compare a.webp a.webp
    local chunks=($(grep -abo ANMF a.webp | cut -d: -f1))
    same "${#chunks[@]}" 5
    same $(od -An -tu2 -j $((chunks[4] + 20)) -N2 a.webp) 400
}

test_a_failed_write_changes_no_file() {
    echo old | tee a.png >a.npy
    small_disk() (ulimit -f 8 && "$@")
    refused 1 a.npy small_disk draw -o a.png --depth a.npy
    refused 1 absent/ draw -o a.png --ids absent/a.npy
    closed_pipe() (set +e && trap - ERR && "$@" | true; exit "${PIPESTATUS[0]}")
    refused 1 "standard output" closed_pipe draw -s 600 -o a.png --depth -
    same "$(cat a.png a.npy) $(ls -A)" $'old\nold a.npy\na.png'
}

test_a_kill_changes_no_file() {
    echo old >0.png
    rastrum render "$teapot" -s 48 --views 99999 -o %d.png 2>../err &
    eventually has_files . '*.tmp'
    kill $!
    ends_with 1
    same "$(<../err)" "rastrum: stopped by a signal"
    same "$(<0.png) $(ls -A)" "old 0.png"
}

test_a_replaced_file_keeps_its_link_and_permissions() {
    touch a.png
    chmod 600 a.png
    ln -s a.png link.png
    draw -o a.png
    draw -o link.png
    cp a.png before.png
    refused 1 absent/ draw -o link.png --azimuth 0 --ids absent/a.npy
    cmp a.png before.png
    same "$(stat -c %a a.png) $(readlink link.png)" "600 a.png"
}

test_limits_are_adjustable() {
    for limit in file-bytes triangles instances texture-pixels output-pixels; do
        refused 1 limit draw -o a.png --max-$limit 2
        draw -o a.png --max-$limit 1.5G
    done
    refused 1 limit rastrum info "$awkward/clean.3mf" --max-unpacked-bytes 100
    refused 2 12X draw -o a.png --max-triangles 12X
}

# tga BYTES: 2x2 pixels of blue, green and red.
tga() {
    printf "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\30\40$1"
}

test_compare_counts_the_pixels_past_the_tolerance() {
    tga AAAAAAAAAAAA >a.tga
    tga AAAADAAAAKAA >b.tga
    refused 1 "2 of 4 pixels" rastrum compare a.tga b.tga --json
    same "$(<../out)" '{"match":false,"pixels":4,"different":2,"largest":10,"psnr":39.8}'
    expect 1 rastrum compare a.tga b.tga -t 9
    expect 1 rastrum compare a.tga b.tga --allow 49%
    expect 0 rastrum compare a.tga b.tga -t 10
    expect 0 rastrum compare a.tga b.tga --allow 50%
    expect 0 rastrum compare a.tga b.tga -t 3 --allow 1 --diff d.png
    tga '\300\300\300\0\320\377\300\300\300\0\0\377' | rastrum compare d.png -
    refused 2 d.png rastrum compare a.tga d.png --diff d.png
    refused 1 absent.png rastrum compare a.tga absent.png
    draw -o clear.png
    draw -o white.png --background ffffff
    refused 1 48x48 rastrum compare a.tga clear.png
    refused 1 "up to 255" rastrum compare clear.png white.png
}

test_an_option_that_would_have_no_effect_is_refused() {
    refused 2 "for one angle, use --elevation" rastrum render "$teapot" -o a.png --elevations 10,20
    refused 2 "needs --depth" rastrum render "$teapot" -o a.png --depth-scale 1000
}

run_tests
