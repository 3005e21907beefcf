# The tests of the pretrained example that need no download. compare.py checks its outputs.

devsel_check_program("pretrained rejects an unknown model" RUN pretrained vgg .
  STATUS 2 PRINTS "must be resnet18 or minilm")
devsel_check_program("pretrained names the file that it lacks" RUN pretrained minilm docs
  STATUS 1 PRINTS "cannot read .docs.model.safetensors")
