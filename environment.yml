# conda env create -f environment.yml && conda activate lecturelib && lecturelib lab
name: lecturelib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12  # Binder does not understand a range
  - anywidget>=0.9.18,<0.12
  - contourpy>=1.3,<2
  - ipykernel>=6.17.1,<8
  - ipywidgets>=7.7.1,<9
  - jupyter_core>=5.7,<6
  - jupyterlab>=4.3,<5
  - matplotlib-base>=3.10,<3.12
  - nbclient>=0.10,<1
  - nbformat>=5.10,<6
  - numpy>=2.0,<3
  - openpyxl>=3.1,<4
  - pandas>=2.2.2,<4
  - pillow>=10,<14
  - psutil>=5.9,<8
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2
  - threadpoolctl>=3.5,<4
  - pip
  - pip:
      - --editable .  # this also brings chardet, which is too old on conda-forge
