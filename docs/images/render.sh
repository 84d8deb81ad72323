#!/usr/bin/env bash
# Renders the pictures of models and examples again. Needs `./dev build`, ImageMagick and $RASTRUM_MODELS.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
tiles=$(mktemp -d)
trap 'rm -r "$tiles"' EXIT
sheet=()

# tile CAPTION MODEL [OPTIONS]
tile() {
    local picture=$tiles/${#sheet[@]}.png
    ../../build/rastrum render --size 400 --supersample 2 "${@:2}" -o "$picture"
    sheet+=(-label "$1" "$picture")
}

# assemble FILE [COLUMNS]
assemble() {
    montage -font DejaVu-Sans -pointsize 14 -fill '#666' "${sheet[@]}" -tile "${2:-4}x" -geometry +4+4 \
        -background white -alpha remove -depth 8 -quality 92 -sampling-factor 1x1 -strip "$1"
    sheet=()
}

models=$RASTRUM_MODELS
tile 'Littlest Tokyo: Glen Fox, CC BY 4.0' "$models/scenes/LittlestTokyo.glb" --shadow
tile 'Toy Car: Guido Odendahl, Eric Chadwick, CC0' "$models/showcase/ToyCar/ToyCar.gltf" \
    --eye 0.044,0.031,0.064 --target 0,0.006,0.003 --shadow
tile 'Sheen Chair: Eric Chadwick, Wayfair, CC0' "$models/showcase/SheenChair/SheenChair.gltf" --shadow
tile 'Water Bottle: Microsoft, CC0' "$models/showcase/WaterBottle/WaterBottle.gltf" --shadow
tile 'Lamp: DGG, CC BY 4.0' "$models/showcase/LightsPunctualLamp/LightsPunctualLamp.gltf" --shadow
tile 'Fox: PixelMannen, tomkranis, AsoboStudio,\nscurest, CC BY 4.0' "$models/features/Fox/Fox.glb" \
    --animation Run --time 0.4 --azimuth 50 --shadow
tile 'City Builder Bits: Kay Lousberg, CC0' "$models/formats/building_A.obj" --shadow
tile 'examples/teapot.glb' ../../examples/teapot.glb --shadow
assemble models.jpg

teapot=../../examples/teapot.glb
tile '--metallic 1 --roughness 0.25' $teapot --color e8a070 --metallic 1 --roughness 0.25 --shadow
tile '--transmission 1' $teapot --color d0f0e8 --transmission 1 --roughness 0 \
    --background 283c5a --background-bottom e0d0b8
tile '--color ffffff --edges' $teapot --color ffffff --roughness 1 --edges
tile '--no-studio and three lights' $teapot --color ffffff --no-studio --background 101014 \
    --light 'directional direction=1,-1,-0.6 color=ffc890 shadow' \
    --light 'directional direction=-1,-0.3,0.6 color=6090ff intensity=5 shadow' \
    --light 'directional direction=0,1,-0.4 color=603030'
assemble materials.jpg

for style in pbr classic wire; do
    tile "--style $style" ../../examples/teapot.glb --style "$style"
done
tile --shadow ../../examples/teapot.glb --shadow
assemble styles.png

tile '--style palette' $teapot --style palette
tile '--style palette --samples 1' $teapot --style palette --samples 1 --supersample 1
tile --icon $teapot --icon --supersample 1
assemble palette-style.png 3

examples=$PWD/../../build/examples
(cd "$tiles" && "$examples/gallery" && "$examples/instances" && "$examples/game")
convert "$tiles/gallery.ppm" -strip gallery.png
convert "$tiles/instances.ppm" -strip instances.png
convert "$tiles/game.ppm" -quality 90 -sampling-factor 1x1 -strip game.jpg
